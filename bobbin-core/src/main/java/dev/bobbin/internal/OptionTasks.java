package dev.bobbin.internal;

import static java.util.Objects.requireNonNull;

import dev.bobbin.Scheduler;
import dev.bobbin.SchedulerBuilder;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.PoolScope;
import dev.bobbin.internal.dispatch.PoolTask;
import dev.bobbin.internal.dispatch.RateLimiter;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.mailboxes.CarrierTask;
import dev.bobbin.internal.mailboxes.GroupedTask;
import dev.bobbin.internal.mailboxes.Groups;
import dev.bobbin.internal.mailboxes.KeyScope;
import dev.bobbin.internal.mailboxes.KeyedTask;
import dev.bobbin.internal.mailboxes.Mailboxes;
import dev.bobbin.internal.retry.Alarms;
import dev.bobbin.internal.retry.BackOffs;
import dev.bobbin.internal.retry.TaskOptions;
import dev.bobbin.internal.retry.TaskWithAttempts;
import dev.bobbin.internal.threads.PoolThreadFactory;
import dev.bobbin.internal.workers.Limits;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes a pool's tasks with options, and its gates, alarms and rate limiter when they are needed.
 */
public final class OptionTasks {
  private static final Duration ALARM_KEEP_ALIVE = Duration.ofSeconds(1);

  private final PoolSettings settings;
  private final Dispatcher dispatcher;
  private final PoolScope scope;
  private final Alarms alarms;
  private final ThreadFactory alarmThreads;
  private volatile @Nullable Gates gates;

  private @Nullable RateLimiter rateLimiter;

  private record Gates(KeyScope keys, KeyScope keysWithNoContext, BackOffs backOffs) {}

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
      Object body,
      @Nullable Object result,
      TaskOptions options,
      @Nullable Object key,
      @Nullable Object namedGroup) {
    Gates made = gates("submit");
    Object group = groupOf(namedGroup);
    if (options.mustBeKept()) {
      return TaskWithAttempts.of(
          made.keys, made.backOffs, TaskFuture.asCallable(body, result), options, key, group);
    }
    return group == null
        ? new KeyedTask<>(made.keys, body, result, options.priority(), key, options.haltsKey())
        : new GroupedTask<>(
            made.keys, body, result, options.priority(), key, options.haltsKey(), group);
  }

  /** Makes a task that is to wait for a delay. */
  public <T extends @Nullable Object> TaskWithAttempts<T> newDelayedTask(
      Callable<T> body, TaskOptions options, @Nullable Object key, @Nullable Object namedGroup) {
    Gates made = gates("submit");
    return TaskWithAttempts.of(made.keys, made.backOffs, body, options, key, groupOf(namedGroup));
  }

  /**
   * Returns what makes the runs of a repeating task. The group and the context are those of the
   * caller.
   */
  public <T extends @Nullable Object> Function<Callable<T>, TaskWithAttempts<T>> makerFor(
      TaskOptions options, @Nullable Object key, @Nullable Object namedGroup) {
    Gates made = gates("submit");
    Object group = groupOf(namedGroup);
    Runnable captured = scope.withContext(() -> {});
    return body -> {
      TaskWithAttempts<T> task =
          TaskWithAttempts.of(made.keysWithNoContext, made.backOffs, body, options, key, group);
      task.useContextOf(captured);
      return task;
    };
  }

  /** Returns what wraps the tasks of an executor for one key or one group. */
  public UnaryOperator<Runnable> wrapperFor(
      String feature, @Nullable Object key, @Nullable Object group) {
    KeyScope keys = gates(feature).keys;
    scope.dispatcher().expectCarriers();
    return task ->
        new CarrierTask(
            keys, requireNonNull(task, "task is null"), key, groupOf(group), /* isHidden= */ false);
  }

  /** Puts a task with no options in the group that {@code groupBy} gives the calling thread. */
  Runnable inCallersGroup(Runnable task) {
    boolean hasChosen = scope.dispatcher().asOwn(task) instanceof NumberedTask;
    Object group = hasChosen ? null : groupOf(null);
    return group == null
        ? task
        : new CarrierTask(
            gates("groupBy").keysWithNoContext, task, null, group, /* isHidden= */ true);
  }

  /** Returns the group of a task that is being submitted, and sees that there is a gate for it. */
  private @Nullable Object groupOf(@Nullable Object named) {
    Supplier<?> groupBy = settings.overload().groupBy();
    Object group = named == null && groupBy != null ? groupBy.get() : named;
    if (group != null && scope.dispatcher().groups() == null) {
      addGroups();
    }
    return group;
  }

  private synchronized void addGroups() {
    // After the other gates, as a task moves from those to this one.
    gates("group");
    OwnQueueDispatcher own = scope.dispatcher();
    if (own.groups() == null) {
      own.addGroups(
          new Groups(own, settings.overload().groupRunning(), settings.overload().groupQueued()));
    }
  }

  /** Refuses the feature if the pool runs on a user's queue. */
  public synchronized RateLimiter rateLimiter(String feature) {
    if (rateLimiter == null) {
      rateLimiter = new RateLimiter(dispatcher.requireOwnQueue(feature), alarms);
    }
    return rateLimiter;
  }

  /** Lets the alarm threads end. */
  void terminated() {
    RateLimiter limiter;
    synchronized (this) {
      limiter = rateLimiter;
    }
    if (limiter != null) {
      limiter.cancelAlarm();
    }
    alarms.release();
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
      KeyScope keys = new KeyScope(scope);
      made = new Gates(keys, keys.withNoContext(), new BackOffs(own, alarms));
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
