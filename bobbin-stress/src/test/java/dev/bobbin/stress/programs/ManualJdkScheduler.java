package dev.bobbin.stress.programs;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.ManualTime;
import java.util.Comparator;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;

/**
 * The JDK's scheduler on a manual clock. Its queue asks a decorated task when it is due, so the
 * deadlines are kept here, and the JDK's own timers are all given no delay.
 */
final class ManualJdkScheduler extends JdkScheduler {
  private static final Comparator<Deadline> IN_ORDER =
      Comparator.<Deadline>comparingLong(deadline -> deadline.place)
          .thenComparingLong(deadline -> deadline.ticket);

  private final ManualTime time;
  private final AtomicLong tickets = new AtomicLong();

  /** On its way from a schedule method to {@code decorateTask}. */
  private Deadline upcoming;

  ManualJdkScheduler(int core, ThreadFactory threads, ManualTime time) {
    super(core, threads);
    this.time = time;
  }

  /** Has the idle workers look at the queue again, as they do when the keep-alive is cut. */
  void timeMoved() {
    setKeepAliveTime(getKeepAliveTime(NANOSECONDS) - 1, NANOSECONDS);
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
    upcoming = new Deadline(unit.toNanos(delay));
    return super.schedule(task, 0, unit);
  }

  @Override
  public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
    upcoming = new Deadline(unit.toNanos(delay));
    return super.schedule(task, 0, unit);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable task, long delay, long period, TimeUnit unit) {
    Runnable body = repeating(task, unit.toNanos(delay), last -> last + unit.toNanos(period));
    return super.scheduleAtFixedRate(body, 0, period, unit);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable task, long delay, long period, TimeUnit unit) {
    Runnable body =
        repeating(task, unit.toNanos(delay), last -> time.getAsLong() + unit.toNanos(period));
    return super.scheduleWithFixedDelay(body, 0, period, unit);
  }

  private Runnable repeating(Runnable task, long delay, LongUnaryOperator next) {
    Deadline deadline = new Deadline(delay);
    upcoming = deadline;
    return () -> {
      task.run();
      deadline.set(next.applyAsLong(deadline.due));
    };
  }

  @Override
  protected <V> RunnableScheduledFuture<V> decorateTask(
      Runnable task, RunnableScheduledFuture<V> timer) {
    return new ManualTimer<>(timer, upcoming);
  }

  @Override
  protected <V> RunnableScheduledFuture<V> decorateTask(
      Callable<V> task, RunnableScheduledFuture<V> timer) {
    return new ManualTimer<>(timer, upcoming);
  }

  private final class Deadline {
    private volatile long due;
    private volatile long place;
    private volatile long ticket;

    Deadline(long delay) {
      set(time.getAsLong() + Math.max(0, delay));
    }

    void set(long nanos) {
      due = nanos;
      place = Allowances.fixedRateTaskThatIsCatchingUp(nanos, time.getAsLong());
      ticket = tickets.incrementAndGet();
    }
  }

  private final class ManualTimer<V> implements RunnableScheduledFuture<V> {
    private final RunnableScheduledFuture<V> timer;
    private final Deadline deadline;

    ManualTimer(RunnableScheduledFuture<V> timer, Deadline deadline) {
      this.timer = timer;
      this.deadline = deadline;
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(deadline.due - time.getAsLong(), NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      return IN_ORDER.compare(deadline, ((ManualTimer<?>) other).deadline);
    }

    /** The JDK's remove-on-cancel does not find a decorated task. */
    @Override
    public boolean cancel(boolean interrupt) {
      boolean cancelled = timer.cancel(interrupt);
      if (cancelled && getRemoveOnCancelPolicy()) {
        remove(this);
      }
      return cancelled;
    }

    @Override
    public void run() {
      timer.run();
    }

    @Override
    public boolean isPeriodic() {
      return timer.isPeriodic();
    }

    @Override
    public boolean isCancelled() {
      return timer.isCancelled();
    }

    @Override
    public boolean isDone() {
      return timer.isDone();
    }

    @Override
    public V get() throws InterruptedException, ExecutionException {
      return timer.get();
    }

    @Override
    public V get(long timeout, TimeUnit unit)
        throws InterruptedException, ExecutionException, TimeoutException {
      return timer.get(timeout, unit);
    }
  }
}
