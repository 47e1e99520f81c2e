package dev.bobbin.internal.timers;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.futures.Wrapper;
import dev.bobbin.internal.retry.TaskWithAttempts;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The timer and the future of a task with {@code repeat}. Each run is a task of its own, with all
 * the options. The callback of one run makes the next, which so has the first submitter's context.
 *
 * <p>The runs share a key. So one that has timed out, and whose body has not returned, is never
 * overlapped by the next.
 */
public final class RepeatingTask extends TaskTimer {
  private final Callable<?> body;
  private final Function<Callable<@Nullable Object>, TaskWithAttempts<@Nullable Object>> maker;
  private final Cadence cadence;
  private final boolean continuesAfterFailure;

  /** The run that is to come, or is in the pool. */
  private volatile @Nullable TaskWithAttempts<?> current;

  private volatile boolean cancelInterrupts;

  /** The maker gives a run's body the options and the key. */
  public RepeatingTask(
      Timers timers,
      Callable<?> body,
      Function<Callable<@Nullable Object>, TaskWithAttempts<@Nullable Object>> maker,
      Cadence cadence,
      boolean continuesAfterFailure) {
    super(timers);
    this.body = body;
    this.maker = maker;
    this.cadence = cadence;
    this.continuesAfterFailure = continuesAfterFailure;
  }

  /**
   * Must come before {@link #schedule}. Returns false if it has ended, as there is no first run.
   */
  public boolean prepare(@Nullable Start start) {
    makeRun();
    if (start != null) {
      aimAt(start);
      return true;
    }
    return aimOrEnd(cadence::aimFirst);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It is the run itself.
  private void makeRun() {
    TaskWithAttempts<?> run = maker.apply(new Body());
    current = run;
    run.onComplete((_, failure) -> runEnded(run, failure));
  }

  private boolean aimOrEnd(Predicate<TaskTimer> aim) {
    try {
      if (aim.test(this)) {
        return true;
      }
      complete(null);
    } catch (Throwable broken) {
      String text =
          "ended the schedule of " + describe() + ", which could not give the next time: " + broken;
      fail(new IllegalStateException(timers().reporter.say(text), broken));
    }
    return false;
  }

  private void fail(Throwable failure) {
    timers().report(failure);
    complete(failure);
  }

  private void runEnded(TaskWithAttempts<?> run, @Nullable Throwable failure) {
    if (run.isCancelled() || isDone()) {
      cancel(false);
      return;
    }
    // At once, as the future of a repeating task is rarely read. A handler has had it already.
    if (failure != null && !timers().hasFailureHandler()) {
      timers().report(failure);
    }
    if (failure != null && !continuesAfterFailure) {
      complete(failure);
    } else if (aimOrEnd(cadence::aimNext)) {
      scheduleAgain();
    }
  }

  private void scheduleAgain() {
    try {
      makeRun();
      watchWallClock();
      timers().repeat(this);
    } catch (Throwable noNextRun) {
      fail(noNextRun);
    }
  }

  @Override
  TaskWithAttempts<?> dueTask() {
    return requireNonNull(current);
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
    // One that is not yet due is nobody's, and must neither count as cancelled nor halt its key.
    if (run != null && run.wasTimer()) {
      run.cancel(cancelInterrupts);
    }
  }

  /** Only a pool that has stopped hands it out, and then no run may follow. */
  @Override
  public void run() {
    cancel(false);
  }

  @Override
  public boolean isPeriodic() {
    return true;
  }

  @Override
  public @Nullable String name() {
    TaskWithAttempts<?> run = current;
    return run == null ? null : run.name();
  }

  /** The body of one run, which its retries share. */
  private final class Body implements Callable<@Nullable Object>, Wrapper {
    private boolean hasStarted;

    @Override
    public Object wrapped() {
      return body;
    }

    @Override
    public @Nullable Object call() throws Exception {
      // A cancel may have come just as the run entered the pool.
      if (isDone() || (!hasStarted && !timers().shutdown.mayRepeat())) {
        cancel(false);
        return null;
      }
      if (!hasStarted) {
        hasStarted = true;
        cadence.runStarts(RepeatingTask.this);
      }
      return body.call();
    }
  }
}
