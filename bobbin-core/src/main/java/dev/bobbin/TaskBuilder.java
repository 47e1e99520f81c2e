package dev.bobbin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.bobbin.internal.Pool;
import dev.bobbin.internal.dispatch.PoolTask;
import dev.bobbin.internal.dispatch.ReadyQueue;
import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.retry.TaskOptions;
import dev.bobbin.internal.retry.TaskWithAttempts;
import dev.bobbin.internal.support.Durations;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.timers.DelayedTask;
import dev.bobbin.internal.timers.RepeatingTask;
import dev.bobbin.internal.timers.Start;
import dev.bobbin.internal.timers.Timers;
import dev.bobbin.internal.timers.Timing;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A task that is described but not yet submitted. Made by {@link ThreadPool#task}.
 *
 * <p>The options combine. They need Bobbin's own queue: on a user's, each throws {@link
 * UnsupportedOperationException}.
 *
 * @param <T> the type of the result
 */
public final class TaskBuilder<T extends @Nullable Object> {
  // Keep the fields few, as a builder is allocated for every task ({@code control-keys}).
  private final ThreadPool pool;
  private final Object body;
  private final boolean bodyIsCallable;
  private boolean hasOptions;
  private TaskOptions options = TaskOptions.NONE;
  private @Nullable Object key;
  private @Nullable Object group;
  private Timing timing = Timing.NONE;

  TaskBuilder(ThreadPool pool, Object body, boolean bodyIsCallable) {
    this.pool = pool;
    this.body = requireNonNull(body, "task is null");
    this.bodyIsCallable = bodyIsCallable;
  }

  ThreadPool pool() {
    return pool;
  }

  /**
   * Fails the task with a {@link TimeoutException} this long after its submission, over all
   * attempts. If it is waiting it never starts, and frees its place. If it is running it is
   * interrupted.
   */
  public TaskBuilder<T> timeout(Duration limit) {
    return using("timeout", options.withTimeout(Durations.positiveNanos("timeout", limit)));
  }

  /**
   * Interrupts an attempt this long after its start, and fails it with a {@link TimeoutException}.
   *
   * <p>Attempts never overlap, so a {@linkplain #retry retry} waits for the interrupted body to
   * return. If it has not returned after a second {@code limit}, the task fails with a {@code
   * TimeoutException} that says so, and is not retried.
   */
  public TaskBuilder<T> runTimeout(Duration limit) {
    return using(
        "runTimeout", options.withRunTimeout(Durations.positiveNanos("runTimeout", limit)));
  }

  /**
   * Fails the task with a {@link TimeoutException}, and frees its place, if it has not started this
   * long after its submission. Once its first attempt has started, it is left alone.
   */
  public TaskBuilder<T> queueTimeout(Duration limit) {
    return using(
        "queueTimeout", options.withQueueTimeout(Durations.positiveNanos("queueTimeout", limit)));
  }

  /** Gives the task a name, which is shown wherever the task is. */
  public TaskBuilder<T> name(String text) {
    if (requireNonNull(text, "name is null").isBlank()) {
      throw new IllegalArgumentException("name: " + Reporter.quote(text) + " is blank");
    }
    return using("name", options.withName(text.strip()));
  }

  /**
   * Puts the task in a group, such as its tenant. Equal objects name the same group. Groups with
   * waiting tasks take turns, within each priority, and the tasks with no group take their turn as
   * one group.
   *
   * @see ThreadPoolBuilder#groupLimits
   */
  public TaskBuilder<T> group(Object tenant) {
    group = requireNonNull(tenant, "group is null");
    return using("group", options);
  }

  /** Tries again after a failure. In between, the task holds its key and no thread. */
  public TaskBuilder<T> retry(Retry policy) {
    return using("retry", options.withRetry(requireNonNull(policy, "retry is null").rule));
  }

  /**
   * Runs the task after all earlier ones with an equal key, and never at the same time as one of
   * them. Until then it counts against the pool's bound, and holds no thread.
   *
   * <p>A pool of one thread starts tasks of equal priority in the order submitted, whatever their
   * keys. With more threads, the order between different keys is not promised: a thread may briefly
   * go on with one key's tasks ahead of older tasks.
   */
  public TaskBuilder<T> key(Object order) {
    key = requireNonNull(order, "key is null");
    return using("key", options);
  }

  /**
   * If this task fails, or is cancelled or dropped, cancels the later tasks of its key, and refuses
   * new ones until {@link KeyedTasks#resume}.
   */
  public TaskBuilder<T> haltKeyOnFailure() {
    return using("haltKeyOnFailure", options.haltingKey());
  }

  /** Sets the priority. The task still waits for the earlier tasks of its key. */
  public TaskBuilder<T> priority(Priority priority) {
    int level =
        switch (requireNonNull(priority, "priority is null")) {
          case HIGH -> ReadyQueue.HIGH;
          case NORMAL -> ReadyQueue.NORMAL;
          case LOW -> ReadyQueue.LOW;
        };
    return using("priority", options.withPriority(level));
  }

  /**
   * Has the task wait this long first. Only then does it take its place in its key and its group,
   * and do its timeouts start. Until then it is a timer: it counts against the cap on those, and is
   * treated as one by {@code shutdown} and {@code stop}. A delay that is not positive counts as
   * none.
   */
  public TaskBuilder<T> delay(Duration time) {
    long nanos = TimeUnit.NANOSECONDS.convert(requireNonNull(time, "delay is null"));
    return using("delay", timing.withStart(new Start(nanos, null)));
  }

  /**
   * Like {@link #delay}, until the wall clock shows this time, even if that clock is set meanwhile.
   */
  public TaskBuilder<T> at(Instant time) {
    return using("at", timing.withStart(new Start(0, requireNonNull(time, "at is null"))));
  }

  /**
   * For {@link #repeat}: sets what follows runs that were missed. The default is the scheduler's
   * setting, but {@link MissedRuns#RUN_ONCE} for a calendar schedule.
   */
  public TaskBuilder<T> missedRuns(MissedRuns policy) {
    return using("missedRuns", timing.withMissedRuns(Schedule.policyOf(policy)));
  }

  /** For {@link #repeat}: goes on after a run that fails. Each failure is still reported. */
  public TaskBuilder<T> continueAfterFailure() {
    return continueAfterFailure(true);
  }

  /** Like {@link #continueAfterFailure()}, or its opposite, in place of the scheduler's setting. */
  public TaskBuilder<T> continueAfterFailure(boolean goesOn) {
    return using("continueAfterFailure", timing.withContinueAfterFailure(goesOn));
  }

  /**
   * Runs the task again and again, in place of {@link #submit}. The options apply to each run, and
   * runs never overlap. {@link #delay} or {@link #at} sets the first run. Otherwise that is one
   * period away, or at the calendar's next time.
   *
   * <p>The failure of a run is reported at once, as from {@link #execute}.
   *
   * @return a future that fails with the run or the schedule that fails, and succeeds when the
   *     schedule has no next time. Cancel it to stop the runs
   * @throws RejectedExecutionException if the pool is shut down, or at its cap on timers
   */
  public ScheduledFuture<?> repeat(Schedule schedule) {
    requireNonNull(schedule, "schedule is null");
    Pool parts = pool.parts();
    parts.dispatcher().requireOwnQueue("repeat");
    checkKey();
    Timers timers = parts.timers().get();
    RepeatingTask.Plan plan =
        new RepeatingTask.Plan(
            TaskFuture.asCallable(body, result()),
            parts.optionTasks().makerFor(options, requireNonNullElseGet(key, Object::new), group),
            schedule.cadence(timing.missedRuns(), timers.options.fixedRate()),
            requireNonNullElse(
                timing.continueAfterFailure(), timers.options.continueAfterFailure()));
    RepeatingTask task = new RepeatingTask(timers, plan, options.name());
    if (task.prepare(timing.start())) {
      parts.admission().admitForLater(task, task::schedule, pool);
    }
    return task;
  }

  /**
   * Gives the task to the pool. Each call submits it anew.
   *
   * @throws RejectedExecutionException if the pool refuses it
   */
  @SuppressWarnings("ReferenceEquality")
  public Task<T> submit() {
    if (!hasOptions) {
      return submitPlain(pool, body, result());
    }
    checkKey();
    Start start = timing == Timing.NONE ? null : laterStart();
    // The usual ways are static, so that the compiler need not allocate a builder ({@code
    // control-keys}).
    return start == null
        ? submitNow(pool, body, result(), options, key, group)
        : submitForLater(start);
  }

  private static <T extends @Nullable Object> Task<T> submitPlain(
      ThreadPool pool, Object body, @Nullable Object result) {
    Task<T> task = pool.parts().newTask(body, result);
    pool.execute(task);
    return task;
  }

  private static <T extends @Nullable Object> Task<T> submitNow(
      ThreadPool pool,
      Object body,
      @Nullable Object result,
      TaskOptions options,
      @Nullable Object key,
      @Nullable Object group) {
    PoolTask<T> task = pool.parts().optionTasks().newTask(body, result, options, key, group);
    try {
      pool.admit(task);
    } catch (StackOverflowError overflow) {
      // The task may be queued, and then needs its timeout.
      throw overflow;
    } catch (Throwable refused) {
      task.cancelTimeout();
      throw refused;
    }
    return task;
  }

  /** Returns its start if that is in the future, and else null. */
  private @Nullable Start laterStart() {
    if (timing.missedRuns() != null || timing.continueAfterFailure() != null) {
      throw new IllegalArgumentException(
          (timing.missedRuns() == null ? "continueAfterFailure" : "missedRuns")
              + ": the task does not repeat");
    }
    Start start = timing.start();
    return start == null || pool.parts().timers().get().hasCome(start) ? null : start;
  }

  private Task<T> submitForLater(Start start) {
    Pool parts = pool.parts();
    TaskWithAttempts<T> task =
        parts
            .optionTasks()
            .newDelayedTask(TaskFuture.asCallable(body, result()), options, key, group);
    parts
        .admission()
        .admitForLater(task, new DelayedTask(parts.timers().get(), task, start)::schedule, pool);
    return task;
  }

  private @Nullable Object result() {
    return bodyIsCallable ? TaskFuture.RESULT_OF_CALL : null;
  }

  private void checkKey() {
    if (options.haltsKey() && key == null) {
      throw new IllegalArgumentException("haltKeyOnFailure: the task has no key");
    }
  }

  /**
   * Like {@link #submit}, for a task whose future nobody wants. As with {@link ThreadPool#execute},
   * a failure goes to the pool's {@code onFailure} handler, or else to the uncaught-exception
   * handler.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback reports the failure.
  public void execute() {
    Task<T> task = submit();
    FutureScope scope = pool.parts().scope();
    if (!scope.hasFailureHandler()) {
      task.onComplete((result, failure) -> {
        if (failure != null && !task.isCancelled()) {
          scope.report(failure);
        }
      });
    }
  }

  private TaskBuilder<T> using(String feature, Timing changed) {
    timing = changed;
    return using(feature, options);
  }

  private TaskBuilder<T> using(String feature, TaskOptions changed) {
    pool.parts().dispatcher().requireOwnQueue(feature);
    options = changed;
    hasOptions = true;
    return this;
  }
}
