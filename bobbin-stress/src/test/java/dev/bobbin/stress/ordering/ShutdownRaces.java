package dev.bobbin.stress.ordering;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.bobbin.ThreadPool;
import dev.bobbin.internal.workers.TaskSource;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** Shutdown against a worker or a submitter, on a user's queue, which cannot be closed. */
public final class ShutdownRaces {
  private ShutdownRaces() {}

  /** A worker heads for the empty queue as the pool shuts down. */
  @JCStressTest
  @Claims("UserQueueSource.awaitInterruptibly")
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The worker left")
  @Outcome(expect = FORBIDDEN, desc = "The worker missed both the state and the interrupt")
  @State
  public static class IdleWorkerLeaves {
    private final StartLine line = new StartLine();
    private final InertThreads threads = new InertThreads();
    private final ThreadPool pool = poolWithFirstTask(() -> {}, threads);

    @Actor
    public void worker(Z_Result result) {
      TaskSource source = threads.play().source();
      result.r1 = Patience.endsInTime(line, source::next);
      Thread.interrupted();
    }

    @Actor
    public void closer() {
      line.cross();
      pool.shutdown();
    }
  }

  /** A task goes into the queue as the pool shuts down and its last worker leaves. */
  @JCStressTest
  @Claims("UserQueueDispatcher.keep")
  @Outcome(id = "true, false, true", expect = ACCEPTABLE, desc = "The task ran")
  @Outcome(id = "false, true, true", expect = ACCEPTABLE, desc = "The task was refused")
  @Outcome(expect = FORBIDDEN, desc = "Neither or both, or the pool did not end")
  @State
  public static class LateTaskRunsOrIsRefused {
    private final StartLine line = new StartLine();
    private final InertThreads threads = new InertThreads();
    private final ThreadPool pool = poolWithFirstTask(this::shutDown, threads);

    private void shutDown() {
      line.cross();
      pool.shutdown();
    }

    @Actor
    public void closingWorker() {
      threads.play().run();
    }

    @Actor
    public void submitter(ZZZ_Result result) {
      pool.setRejectedExecutionHandler((task, closed) -> result.r2 = true);
      line.cross();
      pool.execute(() -> result.r1 = true);
      threads.playTheRest();
    }

    @Arbiter
    public void ended(ZZZ_Result result) {
      result.r3 = pool.isTerminated();
    }
  }

  /** A worker clears its interrupt for the next task as {@code shutdownNow} sets it. */
  @JCStressTest
  @Claims("PoolState.interruptIfStopping")
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The task was interrupted")
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The task was handed back")
  @Outcome(expect = FORBIDDEN, desc = "The task ran on with no interrupt, or was also handed back")
  @State
  public static class StopReachesTheNextTask {
    private final StartLine line = new StartLine();
    private final InertThreads threads = new InertThreads();
    private final ThreadPool pool = poolWithFirstTask(line::cross, threads);
    private volatile boolean stopped;

    @Actor
    public void worker(ZZ_Result result) {
      pool.execute(() -> {
        StartLine.spinUntil(() -> stopped);
        result.r1 = Thread.currentThread().isInterrupted();
      });
      threads.play().run();
    }

    @Actor
    public void stopper(ZZ_Result result) {
      line.cross();
      result.r2 = !pool.shutdownNow().isEmpty();
      stopped = true;
    }
  }

  private static ThreadPool poolWithFirstTask(Runnable task, InertThreads threads) {
    ThreadPool pool = new ThreadPool(1, 1, Patience.NANOS, NANOSECONDS, new SlowQueue(), threads);
    pool.allowCoreThreadTimeOut(true);
    pool.execute(task);
    return pool;
  }

  /** Widens the gaps between the pool's reads of its state and their effects on the queue. */
  @SuppressWarnings("serial")
  private static final class SlowQueue extends LinkedBlockingQueue<Runnable> {
    @Override
    public boolean offer(Runnable task) {
      StartLine.dawdle();
      return super.offer(task);
    }

    @Override
    public Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
      Runnable task = super.poll(timeout, unit);
      StartLine.dawdle();
      return task;
    }
  }
}
