package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.internal.futures.NestedRuns;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** An interrupt reaches the task that it is meant for, and none that runs inside or around it. */
abstract class NestedInterruptModel extends Model {
  @Test
  void interruptForTheOutermostTaskReachesNoOther() {
    check(
        2,
        () -> {
          Target target = new Target();
          target.interruptIn(target::run);
        });
  }

  @Test
  void interruptForATaskInTheMiddleReachesNoOther() {
    check(
        2,
        () -> {
          Target target = new Target();
          target.interruptIn(() -> {
            NestedRuns.Run run = target.runs.enter(target);
            target.run();
            target.runs.leave(run);
            assertFalse(Thread.interrupted(), "the outer task is interrupted");
          });
        });
  }

  /** A task that runs another inside it, while it is being interrupted. */
  private static final class Target implements Runnable {
    private final NestedRuns runs = new NestedRuns();
    private final Job gate = Job.blocking();
    private volatile boolean sent;
    private Thread runner;

    @Override
    public void run() {
      runner = Thread.currentThread();
      gate.run();
      NestedRuns.Run inner = runs.enter(new Job());
      assertFalse(Thread.currentThread().isInterrupted(), "the inner task is interrupted");
      runs.leave(inner);
      while (!sent) {
        LockSupport.park();
      }
      assertTrue(Thread.currentThread().isInterrupted(), "the target is interrupted");
    }

    void interruptIn(Executable body) {
      start(body);
      settle();
      gate.release();
      race(() -> {
        runs.interrupt(runner, this);
        sent = true;
        LockSupport.unpark(runner);
      });
    }
  }
}
