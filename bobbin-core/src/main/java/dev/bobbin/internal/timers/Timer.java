package dev.bobbin.internal.timers;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Comparator;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A task, its future and its entry in a wheel, in one object of 56 bytes. */
public class Timer<T extends @Nullable Object> extends TaskFuture<T>
    implements RunnableScheduledFuture<T> {
  static final Comparator<Timer<?>> BY_DEADLINE = Comparator.comparingLong(Timer::deadline);

  private static final VarHandle DEADLINE =
      Handles.field(MethodHandles.lookup(), "deadline", long.class);

  final byte stripe;

  // Where it is in its wheel, if it is. Guarded by the stripe's lock.
  Bucket.@Nullable Page page;
  byte slot;

  /** In the time of {@link Timers#now}. It changes only between the runs of a periodic timer. */
  @SuppressWarnings("UnusedVariable") // Read through DEADLINE.
  private long deadline;

  /** Whether it was submitted with no delay, and so may be evicted. Set before it is queued. */
  boolean hadNoDelay;

  private @Nullable Runnable decorated;

  public Timer(Timers timers, Callable<T> body, long deadline) {
    super(timers, body, RESULT_OF_CALL);
    this.deadline = deadline;
    this.stripe = timers.stripeOfCaller();
  }

  public Timer(Timers timers, Runnable body, long deadline) {
    super(timers, body, /* result= */ null);
    this.deadline = deadline;
    this.stripe = timers.stripeOfCaller();
  }

  /** Makes one that has no body. */
  Timer(Timers timers) {
    super(timers);
    this.stripe = timers.stripeOfCaller();
  }

  /** Returns a timer whose future nobody holds, and which therefore reports its own failure. */
  public static Timer<@Nullable Void> unobserved(Timers timers, Runnable body, long deadline) {
    return new Timer<@Nullable Void>(timers, body, deadline) {
      @Override
      protected void failed() {
        reportFailure();
      }

      // The body may be the future that somebody does wait on.
      @Override
      protected void endedFromOutside() {
        super.endedFromOutside();
        Futures.drop(body, timers.reporter);
      }

      @Override
      public Runnable carried() {
        return body;
      }

      @Override
      public boolean isDroppable() {
        return Futures.isDroppable(body);
      }
    };
  }

  /** Sets what the pool should run, and show, in place of this timer. */
  @SuppressWarnings("ReferenceEquality")
  public final void decorateAs(Runnable visibleTask) {
    if (visibleTask != this) {
      decorated = visibleTask;
    }
  }

  /** Returns the task as users see it: this timer or its decoration, with no context wrapper. */
  Runnable visibleTask() {
    return Futures.asSubmitted(whenDue());
  }

  /** Returns what the pool is to run. */
  final Runnable whenDue() {
    return decorated == null ? this : decorated;
  }

  final Timers timers() {
    return (Timers) scope();
  }

  final long deadline() {
    return (long) DEADLINE.getOpaque(this);
  }

  final void setDeadline(long time) {
    DEADLINE.setOpaque(this, time);
  }

  /** Called when it has been taken out of its wheel before its time. */
  void removed() {}

  @Override
  protected void endedFromOutside() {
    timers().forget(this);
  }

  /** A timer counts in the statistics only once it is due, and so has left its wheel. */
  @Override
  protected boolean isCounted() {
    return page == null;
  }

  @Override
  public boolean isPeriodic() {
    return false;
  }

  @Override
  public final long getDelay(TimeUnit unit) {
    return unit.convert(deadline() - timers().now(), NANOSECONDS);
  }

  @Override
  public final int compareTo(Delayed other) {
    return other instanceof Timer<?> timer && timer.timers() == timers()
        ? Long.compare(deadline(), timer.deadline())
        : Long.compare(getDelay(NANOSECONDS), other.getDelay(NANOSECONDS));
  }

  @Override
  public final String toString() {
    String state = isCancelled() ? "cancelled" : isDone() ? "done" : "pending";
    return "Timer" + label() + "[" + state + "]";
  }
}
