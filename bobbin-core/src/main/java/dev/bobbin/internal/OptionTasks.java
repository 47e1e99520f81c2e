package dev.bobbin.internal;

import dev.bobbin.Scheduler;
import dev.bobbin.SchedulerBuilder;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.PoolScope;
import dev.bobbin.internal.dispatch.PoolTask;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.mailboxes.KeyScope;
import dev.bobbin.internal.mailboxes.KeyedRunnable;
import dev.bobbin.internal.mailboxes.KeyedTask;
import dev.bobbin.internal.mailboxes.Mailboxes;
import dev.bobbin.internal.retry.Alarms;
import dev.bobbin.internal.retry.BackOffs;
import dev.bobbin.internal.retry.TaskOptions;
import dev.bobbin.internal.retry.TaskWithAttempts;
import dev.bobbin.internal.threads.PoolThreadFactory;
import dev.bobbin.internal.workers.Limits;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes a pool's tasks with options, and its gates and alarms when the first needs them. */
public final class OptionTasks {
  private static final Duration ALARM_KEEP_ALIVE = Duration.ofSeconds(1);

  private final PoolSettings settings;
  private final Dispatcher dispatcher;
  private final PoolScope scope;
  private final Alarms alarms;
  private final ThreadFactory alarmThreads;
  private volatile @Nullable Gates gates;

  private record Gates(KeyScope keys, BackOffs backOffs) {}

  OptionTasks(PoolSettings settings, Dispatcher dispatcher, PoolScope scope) {
    this.settings = settings;
    this.dispatcher = dispatcher;
    this.scope = scope;
    this.alarms = new Alarms(this::newAlarmScheduler, settings.timeSource());
    // Now, so that the threads owe nothing to the submitter who first needs one.
    this.alarmThreads = new PoolThreadFactory(settings.name() + "-alarm", /* daemons= */ true);
  }

  Alarms alarms() {
    return alarms;
  }

  /** The body and the result are as for {@link PoolTask}. */
  public <T extends @Nullable Object> PoolTask<T> newTask(
      Object body, @Nullable Object result, TaskOptions options, @Nullable Object key) {
    Gates made = gates("submit");
    if (!options.limitsAttempts()) {
      return new KeyedTask<>(made.keys, body, result, options.priority(), key, options.haltsKey());
    }
    return TaskWithAttempts.of(
        made.keys, made.backOffs, TaskFuture.asCallable(body, result), options, key);
  }

  /** Returns what wraps the tasks of an executor for one key. */
  public UnaryOperator<Runnable> wrapperFor(Object key) {
    KeyScope keys = gates("executorForKey").keys;
    return task -> new KeyedRunnable(keys, task, key);
  }

  public Mailboxes mailboxes() {
    return gates("tasksOf").keys.mailboxes();
  }

  /** Refuses the feature if the pool runs on a user's queue. */
  private Gates gates(String feature) {
    Gates made = gates;
    return made == null ? makeGates(dispatcher.requireOwnQueue(feature)) : made;
  }

  private synchronized Gates makeGates(OwnQueueDispatcher own) {
    Gates made = gates;
    if (made == null) {
      made = new Gates(new KeyScope(scope), new BackOffs(own, alarms));
      own.expectFutures();
      own.waitingTasks().add(made.keys.mailboxes());
      own.waitingTasks().add(made.backOffs);
      gates = made;
    }
    return made;
  }

  /** It has no limit on threads, as each callback of a task that times out may block one. */
  private ScheduledExecutorService newAlarmScheduler() {
    Limits limits = dispatcher.workers().limits();
    SchedulerBuilder builder =
        Scheduler.builder(settings.name() + "-alarm")
            .threads(limits.core() > 0 && !limits.coreTimesOut() ? 1 : 0, Integer.MAX_VALUE)
            .keepAlive(ALARM_KEEP_ALIVE)
            .maxPendingTimers(Integer.MAX_VALUE)
            .queueCapacity(Integer.MAX_VALUE)
            .threadFactory(alarmThreads);
    LongSupplier time = settings.timeSource();
    return (time == null ? builder : builder.timeSource(time)).build();
  }
}
