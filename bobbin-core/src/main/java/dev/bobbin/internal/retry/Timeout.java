package dev.bobbin.internal.retry;

import dev.bobbin.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;

/** An alarm that has a timer of its own, or waits for one in a {@link TimeoutBatch}. */
final class Timeout {
  private static final VarHandle ACTION =
      Handles.field(MethodHandles.lookup(), "action", Runnable.class);

  @SuppressWarnings("UnnecessaryLambda") // A marker, compared by identity.
  private static final Runnable FIRED = () -> {};

  // Its place in a batch, set before it is added there.
  @Nullable TimeoutBatch batch;
  @Nullable Timeout older;
  int rank;

  private final Alarms alarms;
  private final long deadline;

  /** Null once it is cancelled, so that its batch does not keep the task. */
  private volatile @Nullable Runnable action;

  private volatile @Nullable ScheduledFuture<?> timer;

  Timeout(Alarms alarms, long deadline, @Nullable Runnable action) {
    this.alarms = alarms;
    this.deadline = deadline;
    this.action = action;
  }

  long nanosLeft() {
    return deadline - alarms.now();
  }

  /** Gives it a timer, unless it is cancelled. Throws a refusal if no thread can start for that. */
  void arm(long nanos) {
    if (action != null) {
      timer = alarms.set(nanos, this::fire);
      // A cancel meanwhile may have found no timer.
      if (action == null) {
        Alarms.cancel(timer);
      }
    }
  }

  private void fire() {
    Runnable due = action;
    if (due != null && ACTION.compareAndSet(this, due, FIRED)) {
      due.run();
    }
  }

  boolean isCancelled() {
    return action == null;
  }

  /** Returns false if it has fired. */
  @SuppressWarnings("ReferenceEquality")
  boolean cancel() {
    Runnable due = action;
    if (due != null && due != FIRED && ACTION.compareAndSet(this, due, (Runnable) null)) {
      Alarms.cancel(timer);
      if (batch != null) {
        batch.countCancelled(1);
      }
    }
    return isCancelled();
  }
}
