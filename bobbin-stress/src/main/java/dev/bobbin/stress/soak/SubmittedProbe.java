package dev.bobbin.stress.soak;

import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A task with a future, which must end in the state that matches the task's fate. */
class SubmittedProbe extends Probe {
  /** Null if the task was refused. Published with the task, by its burst or by its parent. */
  private @Nullable Future<?> future;

  private volatile boolean interruptAsked;
  private volatile boolean cancelledByUser;

  SubmittedProbe(Wave wave, Act act) {
    super(wave, act);
  }

  Future<?> obtainFuture() {
    return wave.pool.submit(this::call);
  }

  final Probe call() {
    run();
    return this;
  }

  /** Whether someone had the right to cancel it, even while it ran. */
  boolean mayBeCancelled() {
    return cancelledByUser || wave.subject.isCuttingShort();
  }

  /** Whether its pool had the right to end it with this failure, even while it ran. */
  boolean mayBeCutShortBy(@Nullable Throwable failure) {
    return false;
  }

  @Override
  final boolean isOver() {
    return future == null || future.isDone();
  }

  @Override
  final void handToPool() {
    future = obtainFuture();
  }

  @Override
  final Runnable asQueued() {
    return future instanceof Runnable queued ? queued : this;
  }

  @Override
  final void cancelAsUser(boolean interrupt) {
    // The audit could not know whether to wait for the child of a cancelled parent.
    if (future == null || act == Act.SUBMIT_CHILD) {
      return;
    }
    if (interrupt) {
      interruptAsked = true;
    }
    if (future.cancel(interrupt)) {
      cancelledByUser = true;
    }
  }

  @Override
  final boolean isCancelledWithInterrupt() {
    return interruptAsked && future != null && future.isCancelled();
  }

  @Override
  boolean mayBeInterrupted() {
    return interruptAsked || super.mayBeInterrupted();
  }

  @Override
  final Fate awaitFate() throws InterruptedException {
    if (future == null) {
      return awaitSettled();
    }
    if (!future.isDone()) {
      wave.watchdog.expect(() -> "the end of the future of " + this);
    }
    try {
      Object result = future.get();
      checkOutcome(act != Act.THROW && equals(result), result);
    } catch (ExecutionException failed) {
      Throwable cause = failed.getCause();
      if (mayBeCutShortBy(cause) && !cancelledByUser) {
        return settleAsCancelledUnlessRun();
      }
      checkOutcome(cause instanceof PlannedFailure planned && equals(planned.thrower), cause);
    } catch (CancellationException cancelled) {
      if (mayBeCancelled()) {
        return settleAsCancelledUnlessRun();
      }
      settle(Fate.DROPPED);
    }
    return awaitSettled();
  }

  private void checkOutcome(boolean matches, @Nullable Object outcome) {
    if (!matches || cancelledByUser) {
      fail("has a future that ended with %s. Cancelled: %s".formatted(outcome, cancelledByUser));
    }
  }
}
