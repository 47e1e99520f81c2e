package dev.bobbin.internal;

import dev.bobbin.ManualTime;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.PoolScope;
import dev.bobbin.internal.dispatch.Quiescence;
import dev.bobbin.internal.retry.TaskWithAttempts;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.timers.TaskTimer;
import dev.bobbin.internal.timers.TimerOptions;
import dev.bobbin.internal.timers.TimerQueueView;
import dev.bobbin.internal.timers.Timers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A pool's timers, if it has any, and the steps that differ when it has. A scheduler has them from
 * the start, and any other pool from its first task with a delay or a schedule.
 */
public final class PoolTimers {
  private final PoolSettings settings;
  private final Dispatcher dispatcher;
  private final PoolScope scope;
  private volatile @Nullable Timers timers;

  PoolTimers(PoolSettings settings, Dispatcher dispatcher, PoolScope scope) {
    this.settings = settings;
    this.dispatcher = dispatcher;
    this.scope = scope;
  }

  /** Returns the timers, which are made with the default options if there are none. */
  public Timers get() {
    Timers made = timers;
    return made == null ? open(TimerOptions.DEFAULTS) : made;
  }

  public synchronized Timers open(TimerOptions options) {
    Timers made = timers;
    if (made == null) {
      made = new Timers(settings.name(), scope.dispatcher(), options, settings.timeSource(), scope);
      if (settings.timeSource() instanceof ManualTime) {
        made.useManualTime();
      }
      timers = made;
    }
    return made;
  }

  /** Refuses new tasks, and returns the timers. Any that are made later can get no task. */
  private @Nullable Timers refuseNewTasks() {
    // The state is written before this read, and a first timer reads it after the timers are set.
    dispatcher.refuseNewTasks();
    return timers;
  }

  public void shutdown() {
    Timers made = refuseNewTasks();
    if (made == null) {
      dispatcher.shutdown();
    } else {
      made.shutdown.shutdown();
    }
  }

  public List<Runnable> shutdownNow() {
    // With no timers, it stops the workers in its first step, before they can drain the queue.
    List<Runnable> unstarted = timers == null ? dispatcher.shutdownNow() : new ArrayList<>();
    Timers made = timers;
    if (made != null) {
      unstarted.addAll(made.shutdown.shutdownNow());
    }
    return unstarted;
  }

  /** Refuses new tasks, and cancels the timers that are not due. Returns those. */
  public List<Runnable> cancelPending() {
    if (timers == null) {
      dispatcher.refuseNewTasks();
    }
    Timers made = timers;
    return made == null ? List.of() : made.shutdown.cancelPending();
  }

  /** Waits until no task is in the pool and no timer is due. */
  public boolean awaitIdle(long nanos) throws InterruptedException {
    Quiescence tasks = dispatcher.requireOwnQueue("awaitIdle").quiescence();
    Deadline deadline = Deadline.after(nanos);
    do {
      if (!tasks.awaitIdle(deadline.nanosLeft())) {
        return false;
      }
      Timers made = timers;
      if (made == null || made.isIdle()) {
        return true;
      }
    } while (deadline.nanosLeft() > 0);
    return false;
  }

  /** Takes out a task with a delay or a schedule that is not yet due. */
  public boolean remove(Runnable task) {
    Timers made = timers;
    return made != null
        && (task instanceof TaskWithAttempts || task instanceof TaskTimer)
        && new TimerQueueView(made).remove(task);
  }

  /** Does nothing if there are no timers. */
  public void ifPresent(Consumer<Timers> action) {
    Timers made = timers;
    if (made != null) {
      action.accept(made);
    }
  }

  /** See {@link Timers#nanosUntilDue}. */
  long nanosUntilDue() {
    Timers made = timers;
    return made == null ? Deadline.FOREVER : made.nanosUntilDue();
  }
}
