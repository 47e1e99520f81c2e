package dev.bobbin.internal.timers;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.futures.Wrapper;
import dev.bobbin.internal.retry.TaskWithAttempts;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The timer and the future of a task with {@code repeat}. Each run is a task of its own, with all
 * the options, and its callback makes the next.
 *
 * <p>The runs share a key. So one that has timed out, and whose body has not returned, is never
 * overlapped by the next.
 */
public final class RepeatingTask extends TaskTimer {
  /**
   * What each run is made from.
   *
   * @param maker gives a run's body the options, the key and the first submitter's context
   */
  public record Plan(
      Callable<?> body,
      Function<Callable<@Nullable Object>, TaskWithAttempts<@Nullable Object>> maker,
      Cadence cadence,
      boolean continuesAfterFailure) {}

  private final @Nullable String name;
  private final AtomicBoolean mustAimAgain = new AtomicBoolean();

  // Both are null once it has ended, so that the future does not keep the user's task.
  private volatile @Nullable Plan plan;

  /** The run that is to come, or is in the pool. */
  private volatile @Nullable TaskWithAttempts<?> current;

  private volatile boolean cancelInterrupts;

  public RepeatingTask(Timers timers, Plan plan, @Nullable String name) {
    super(timers);
    this.plan = plan;
    this.name = name;
  }

  /**
   * Must come before {@link #schedule}. Returns false if it has ended, as there is no first run.
   */
  public boolean prepare(@Nullable Start start) {
    Plan first = requireNonNull(plan);
    makeRun(first);
    if (start != null) {
      aimAt(start);
      return true;
    }
    return aimOrEnd(first.cadence::aimFirst);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It is the run itself.
  private void makeRun(Plan from) {
    TaskWithAttempts<?> run = from.maker.apply(new Body(from));
    run.waitForItsTime(this);
    run.onComplete((_, failure) -> runEnded(from, run, failure));
    current = run;
    // A cancel meanwhile may have found only the last run.
    if (isDone()) {
      current = null;
    }
  }

  private boolean aimOrEnd(Predicate<TaskTimer> aim) {
    try {
      if (aim.test(this)) {
        return true;
      }
      end(null);
    } catch (Throwable broken) {
      String text =
          "ended the schedule of " + describe() + ", which could not give the next time: " + broken;
      fail(new IllegalStateException(timers().reporter.say(text), broken));
    }
    return false;
  }

  private void fail(Throwable failure) {
    timers().report(failure);
    end(failure);
  }

  private void end(@Nullable Throwable failure) {
    plan = null;
    current = null;
    complete(failure);
  }

  private void runEnded(Plan from, TaskWithAttempts<?> run, @Nullable Throwable failure) {
    if (run.isCancelled() || isDone()) {
      cancel(false);
      return;
    }
    // At once, as the future of a repeating task is rarely read. A handler has had it already.
    if (failure != null && !timers().hasFailureHandler()) {
      timers().report(failure);
    }
    if (failure != null && !from.continuesAfterFailure) {
      end(failure);
    } else if (aimOrEnd(from.cadence::aimNext)) {
      scheduleAgain(from);
    }
  }

  private void scheduleAgain(Plan from) {
    try {
      makeRun(from);
      watchWallClock();
      timers().repeat(this);
    } catch (Throwable noNextRun) {
      fail(noNextRun);
    }
  }

  @Override
  void letTaskIn() {
    TaskWithAttempts<?> run = current;
    if (run != null) {
      run.enterWhenDue();
    }
  }

  /** A worker will ask its schedule, as that is user code. */
  @Override
  boolean seekEarlierTime() {
    Plan now = plan;
    if (now == null || !now.cadence.isAimedByCalendar() || !timers().remove(this)) {
      return false;
    }
    mustAimAgain.set(true);
    timers().dispatcher.enqueueAccepted(this);
    timers().dispatcher.wakeForAccepted();
    return true;
  }

  /**
   * The pool runs it only to aim it anew. One that a stopped pool has handed back cancels itself.
   */
  @Override
  public void run() {
    Plan now = plan;
    if (now == null || !timers().shutdown.mayRepeat()) {
      cancel(false);
    } else if (mustAimAgain.getAndSet(false) && aimOrEnd(now.cadence::aimAgain)) {
      scheduleAgain(now);
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    cancelInterrupts = mayInterruptIfRunning;
    return super.cancel(false);
  }

  @Override
  protected void endedFromOutside() {
    super.endedFromOutside();
    TaskWithAttempts<?> run = current;
    plan = null;
    current = null;
    if (run != null) {
      run.cancelRun(cancelInterrupts);
    }
  }

  @Override
  public boolean isPeriodic() {
    return true;
  }

  @Override
  public @Nullable String name() {
    return name;
  }

  /** The body of one run, which its retries share. */
  private final class Body implements Callable<@Nullable Object>, Wrapper {
    private final Plan from;
    private boolean hasStarted;

    Body(Plan from) {
      this.from = from;
    }

    @Override
    public Object wrapped() {
      return from.body;
    }

    @Override
    public @Nullable Object call() throws Exception {
      // A cancel or a shutdown may have come just as the run entered the pool.
      if (isDone() || (!hasStarted && !timers().shutdown.mayRepeat())) {
        cancelUnstarted();
        return null;
      }
      if (!hasStarted) {
        hasStarted = true;
        from.cadence.runStarts(RepeatingTask.this);
      }
      return from.body.call();
    }

    /** The run then succeeds, having done nothing, and so does not halt its key. */
    private void cancelUnstarted() {
      current = null;
      cancel(false);
    }
  }
}
