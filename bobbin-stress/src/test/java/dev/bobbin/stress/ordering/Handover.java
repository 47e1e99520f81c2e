package dev.bobbin.stress.ordering;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.bobbin.ThreadPool;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/**
 * The happens-before edges that {@code ExecutorService} promises between a caller and a worker.
 * Each side adds one to a plain field in turn, so a missing edge loses a step.
 */
@JCStressTest
@Outcome(id = "\\w+, true, none", expect = ACCEPTABLE, desc = "Each side saw the other's writes")
@Outcome(expect = FORBIDDEN, desc = "A wake was lost (false), or the edge named is missing")
@State
public class Handover {
  /** Enough for both sides to learn to spin: parking brings fences of its own. */
  private static final int ROUND_TRIPS = 32;

  private final StartLine line = new StartLine();
  private final InertThreads threads = new InertThreads();
  private final PoolKind kind = PoolKind.any();
  private final ThreadPool pool = kind.ofOneThread(Patience.NANOS, threads);

  private int steps;
  private int expectedSteps;
  private String missingEdge = "none";

  public Handover() {
    pool.execute(() -> {});
  }

  @Actor
  public void worker() {
    Patience.endsInTime(line, threads.play()::run);
  }

  @Actor
  public void caller(LLL_Result result) {
    result.r1 = kind;
    result.r2 = Patience.endsInTime(line, this::crossEachEdge);
    result.r3 = missingEdge;
  }

  private void crossEachEdge() throws InterruptedException, ExecutionException, TimeoutException {
    for (int i = 0; i < ROUND_TRIPS; i++) {
      getResult();
    }
    getFailure();
    invokeAll();
    awaitTermination();
  }

  private void getResult() throws InterruptedException, ExecutionException, TimeoutException {
    step();
    int[] seen = pool.submit(() -> new int[] {steps++}).get(Patience.NANOS, NANOSECONDS);
    check("submit or result", seen != null && seen[0] == expectedSteps);
    checkTaskSteps("get", 1);
  }

  private void getFailure() throws InterruptedException, TimeoutException {
    step();
    Callable<Void> failing =
        () -> {
          throw new Failure(steps++);
        };
    Throwable cause = null;
    try {
      pool.submit(failing).get(Patience.NANOS, NANOSECONDS);
    } catch (ExecutionException failed) {
      cause = failed.getCause();
    }
    check("failure", cause instanceof Failure failure && failure.seen == expectedSteps);
    checkTaskSteps("failed get", 1);
  }

  private void invokeAll() throws InterruptedException {
    step();
    Callable<Integer> task = () -> steps++;
    pool.invokeAll(List.of(task, task), Patience.NANOS, NANOSECONDS);
    checkTaskSteps("invokeAll", 2);
  }

  private void awaitTermination() throws InterruptedException {
    step();
    pool.execute(() -> steps++);
    pool.shutdown();
    pool.awaitTermination(Patience.NANOS, NANOSECONDS);
    checkTaskSteps("awaitTermination", 1);
  }

  private void step() {
    steps = ++expectedSteps;
  }

  private void checkTaskSteps(String edge, int tasks) {
    expectedSteps += tasks;
    check(edge, steps == expectedSteps);
  }

  private void check(String edge, boolean holds) {
    if (!holds) {
      missingEdge = edge;
    }
  }

  @SuppressWarnings("serial")
  private static final class Failure extends Exception {
    /** Not final, which would publish it without the pool's help. */
    int seen;

    Failure(int seen) {
      super(null, null, false, false);
      this.seen = seen;
    }
  }
}
