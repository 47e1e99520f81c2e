package dev.bobbin.stress.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.stress.Scopes;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

/** A future's runner against its other users. */
public final class FutureRaces {
  private static final FutureScope SCOPE = Scopes.plain(InertThreads.REPORTER);

  private FutureRaces() {}

  private static <T> TaskFuture<T> calling(Callable<T> body) {
    return new TaskFuture<>(SCOPE, body, TaskFuture.RESULT_OF_CALL);
  }

  /** A listener is added as the task ends. Threads that park in {@code get} join the same list. */
  @JCStressTest
  @Claims("Awaitable.listen")
  @Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "Told once, and saw the task's write")
  @Outcome(expect = FORBIDDEN, desc = "Never told, told twice, or told too soon")
  @State
  public static class ListenerIsToldOnce {
    private final StartLine line = new StartLine();
    private final AtomicInteger calls = new AtomicInteger();
    private int written;
    private final TaskFuture<Integer> future = calling(() -> ++written);

    @Actor
    public void runner() {
      line.cross();
      future.run();
    }

    @Actor
    public void listener(II_Result result) {
      line.cross();
      future.whenDone(() -> {
        result.r2 = written;
        calls.incrementAndGet();
      });
    }

    @Arbiter
    public void calls(II_Result result) {
      result.r1 = calls.get();
    }
  }

  /** A reader calls {@code get} at the first moment when it need not wait. */
  @JCStressTest
  @Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "Saw the result and the task's write")
  @Outcome(expect = FORBIDDEN, desc = "The state overtook what it publishes")
  @State
  public static class DoneMeansPublished {
    private final StartLine line = new StartLine();
    private int written;
    private final TaskFuture<int[]> future = calling(() -> new int[] {++written});

    @Actor
    public void runner() {
      line.cross();
      future.run();
    }

    @Actor
    public void reader(II_Result result) {
      line.cross();
      StartLine.spinUntil(future::isDone);
      try {
        int[] returned = future.get();
        result.r1 = returned == null ? -1 : returned[0];
        result.r2 = written;
      } catch (InterruptedException | ExecutionException unexpected) {
        throw new AssertionError(unexpected);
      }
    }
  }

  /** A task is cancelled as it ends. */
  @JCStressTest
  @Claims("TaskFuture.end")
  @Outcome(id = "false, false, false", expect = ACCEPTABLE, desc = "Too late to cancel")
  @Outcome(id = "true, false, false", expect = ACCEPTABLE, desc = "Cancelled before it ran")
  @Outcome(id = "true, true, false", expect = ACCEPTABLE, desc = "Interrupted inside run()")
  @Outcome(expect = FORBIDDEN, desc = "The interrupt came after run(), or with no cancel")
  @State
  public static class InterruptStaysWithItsTask {
    private final StartLine line = new StartLine();
    private final TaskFuture<Void> future =
        new TaskFuture<>(SCOPE, (Runnable) StartLine::dawdle, null);
    private volatile boolean cancelReturned;

    @Actor
    public void runner(ZZZ_Result result) {
      line.cross();
      future.run();
      result.r2 = Thread.interrupted();
      StartLine.spinUntil(() -> cancelReturned);
      result.r3 = Thread.interrupted();
    }

    @Actor
    public void canceller(ZZZ_Result result) {
      line.cross();
      result.r1 = future.cancel(true);
      cancelReturned = true;
    }
  }
}
