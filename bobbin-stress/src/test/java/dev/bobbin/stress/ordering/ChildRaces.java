package dev.bobbin.stress.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.queue.TaskQueue;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** What a worker does for its own children with no lock, against the threads that intervene. */
public final class ChildRaces {
  private static final Runnable OUTER = () -> {};
  private static final Runnable CHILD = () -> {};

  private ChildRaces() {}

  /** A queue's credit is recalled as its owner uses it. */
  @JCStressTest
  @Claims("TaskQueue.append")
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The reserved slot is the last")
  @Outcome(expect = FORBIDDEN, desc = "A task got in on credit that was given back")
  @State
  public static class CreditIsRecalled {
    private static final int CREDIT = 8;

    private final StartLine line = new StartLine();
    private final TaskQueue queue = new TaskQueue(CREDIT / 2);
    private long reserved;

    public CreditIsRecalled() {
      queue.setCredit(CREDIT);
    }

    @Actor
    public void owner() {
      line.cross();
      for (int i = 0; i < CREDIT; i++) {
        queue.offer(CHILD, 0);
      }
    }

    @Actor
    public void recaller() {
      line.cross();
      queue.setCredit(0);
      reserved = queue.reserve(Long.MAX_VALUE);
    }

    @Arbiter
    public void nothingFollows(Z_Result result) {
      result.r1 = queue.appended() == reserved + 1;
    }
  }

  /** A nested task is interrupted as its thread enters and leaves another inside it. */
  @JCStressTest
  @Claims("NestedRuns.setInnermost")
  @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "Only the outer task is interrupted")
  @Outcome(expect = FORBIDDEN, desc = "The interrupt reached the child, or was lost")
  @State
  public static class InterruptPassesOverAChild {
    private final StartLine line = new StartLine();
    private final NestedRuns runs = new NestedRuns();
    private Thread runner;
    private volatile boolean sent;

    @Actor
    public void runner(ZZ_Result result) {
      runner = Thread.currentThread();
      NestedRuns.Run outer = runs.enter(OUTER);
      line.cross();
      NestedRuns.Run child = runs.enter(CHILD);
      StartLine.dawdle();
      result.r1 = Thread.interrupted();
      runs.leave(child);
      StartLine.spinUntil(() -> sent);
      result.r2 = Thread.interrupted();
      runs.leave(outer);
    }

    @Actor
    public void canceller() {
      line.cross();
      runs.interrupt(runner, OUTER);
      sent = true;
    }
  }
}
