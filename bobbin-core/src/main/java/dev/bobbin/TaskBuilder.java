package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.control.Controls;
import dev.bobbin.internal.control.RetryRule;
import dev.bobbin.internal.control.Rules;
import dev.bobbin.internal.engine.Lane;
import dev.bobbin.internal.support.Durations;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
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
  final ThreadPool pool;
  private final Callable<T> body;

  private boolean controlled;
  private Lane lane = Lane.NORMAL;
  private @Nullable Object key;
  private boolean haltsKey;
  private long timeoutNanos;
  private long runTimeoutNanos;
  private @Nullable RetryRule retry;

  TaskBuilder(ThreadPool pool, Callable<T> body) {
    this.pool = pool;
    this.body = body;
  }

  /**
   * Fails the task with a {@link TimeoutException} this long after its submission, over all
   * attempts. If it is waiting it never starts, and frees its place. If it is running it is
   * interrupted.
   */
  public TaskBuilder<T> timeout(Duration limit) {
    timeoutNanos = Durations.positiveNanos("timeout", limit);
    return using("timeout");
  }

  /**
   * Interrupts an attempt this long after its start, and fails it with a {@link TimeoutException}.
   */
  public TaskBuilder<T> runTimeout(Duration limit) {
    runTimeoutNanos = Durations.positiveNanos("runTimeout", limit);
    return using("runTimeout");
  }

  /** Tries again after a failure. In between, the task holds its key and no thread. */
  public TaskBuilder<T> retry(Retry policy) {
    retry = requireNonNull(policy, "retry is null").rule;
    return using("retry");
  }

  /**
   * Runs the task after all earlier ones with an equal key, and never beside one of them. Until
   * then it counts against the capacity, and holds no thread.
   */
  public TaskBuilder<T> key(Object order) {
    key = requireNonNull(order, "key is null");
    return using("key");
  }

  /**
   * If this task fails, or is cancelled or dropped, cancels the later tasks of its key, and refuses
   * new ones until {@link KeyedTasks#resume}.
   */
  public TaskBuilder<T> haltKeyOnFailure() {
    haltsKey = true;
    return using("haltKeyOnFailure");
  }

  /** Sets which queued tasks it starts before. The order of its key outranks this. */
  public TaskBuilder<T> priority(Priority priority) {
    lane =
        switch (requireNonNull(priority, "priority is null")) {
          case HIGH -> Lane.HIGH;
          case NORMAL -> Lane.NORMAL;
          case LOW -> Lane.LOW;
        };
    return using("priority");
  }

  /**
   * Gives the task to the pool. Each call submits it anew.
   *
   * @throws RejectedExecutionException if the pool refuses it
   */
  public Task<T> submit() {
    if (!controlled) {
      Task<T> task = pool.newTask(body);
      pool.execute(task);
      return task;
    }
    if (haltsKey && key == null) {
      throw new IllegalArgumentException("haltKeyOnFailure: the task has no key");
    }
    Controls controls = pool.features.controls("submit");
    boolean staysPut = !haltsKey && timeoutNanos == 0 && runTimeoutNanos == 0 && retry == null;
    if (staysPut && key == null) {
      LaneTask<T> task = new LaneTask<>(controls, lane, body);
      pool.admission.admit(task);
      return task;
    }
    // Shared where it can be, as each byte is one more for a worker to fetch ({@code keys}).
    Rules rules =
        staysPut && lane == Lane.NORMAL
            ? Rules.NONE
            : new Rules(lane, haltsKey, timeoutNanos, runTimeoutNanos, retry);
    return admit(pool.admission, new ControlledTask<>(controls, rules, key, body));
  }

  private static <T extends @Nullable Object> Task<T> admit(
      Admission admission, ControlledTask<T> task) {

    task.startClock();
    boolean accepted = false;
    try {
      admission.admit(task);
      accepted = true;
    } finally {
      if (!accepted) {
        task.stopClock();
      }
    }
    return task;
  }

  /**
   * Like {@link #submit}, for a task whose future nobody wants. As with {@link ThreadPool#execute},
   * a failure goes to the pool's {@code onFailure} handler, or else to the uncaught-exception
   * handler.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback reports the failure.
  public void execute() {
    Task<T> task = submit();
    if (!pool.futures.hasFailureHandler()) {
      task.onComplete(
          (result, failure) -> {
            if (failure != null && !task.isCancelled()) {
              pool.futures.report(failure);
            }
          });
    }
  }

  private TaskBuilder<T> using(String feature) {
    pool.engine.requireOwnQueue(feature);
    controlled = true;
    return this;
  }
}
