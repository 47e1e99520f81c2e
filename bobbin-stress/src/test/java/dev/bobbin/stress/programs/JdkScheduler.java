package dev.bobbin.stress.programs;

import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;

/** The JDK's scheduler, with the {@link Allowances} for schedulers. */
class JdkScheduler extends ScheduledThreadPoolExecutor {
  private int statedMaximum = Integer.MAX_VALUE;

  JdkScheduler(int core, ThreadFactory threads) {
    super(core, threads);
    super.setMaximumPoolSize(Allowances.coreSizeIsLowered(core));
    Allowances.cancelledTimer(this);
  }

  @Override
  public void setCorePoolSize(int size) {
    underStatedMaximum(() -> super.setCorePoolSize(size));
  }

  @Override
  public void setMaximumPoolSize(int size) {
    underStatedMaximum(() -> super.setMaximumPoolSize(size));
  }

  @Override
  public int getMaximumPoolSize() {
    return statedMaximum;
  }

  /** Leaves it to the JDK to judge the new size. */
  private void underStatedMaximum(Runnable resize) {
    super.setMaximumPoolSize(statedMaximum);
    try {
      resize.run();
    } finally {
      statedMaximum = super.getMaximumPoolSize();
      super.setMaximumPoolSize(Allowances.coreSizeIsLowered(getCorePoolSize()));
    }
  }

  @Override
  public void execute(Runnable task) {
    super.execute(task == null ? null : Allowances.taskGivenToExecuteThrows(task));
  }

  @Override
  protected void afterExecute(Runnable task, Throwable failure) {
    Allowances.periodicTaskThrows((RunnableScheduledFuture<?>) task);
  }
}
