package dev.bobbin.internal;

import dev.bobbin.internal.admission.Admission;
import dev.bobbin.internal.admission.OverflowPolicy;
import dev.bobbin.internal.admission.Overflows;
import dev.bobbin.internal.bulk.MapSubmitter;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.NestedRunner;
import dev.bobbin.internal.dispatch.NestedWaits;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.PoolScope;
import dev.bobbin.internal.dispatch.PoolTask;
import dev.bobbin.internal.dispatch.UserQueueDispatcher;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.lifecycle.Stopper;
import dev.bobbin.internal.observe.PoolObserver;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.threads.PoolThreadFactory;
import dev.bobbin.internal.workers.Hooks;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * The parts of one pool, which its {@code ThreadPool} delegates to. They do not refer back to that
 * object unless it has hooks or a monitor, so that a pool which is dropped can be noticed.
 */
public final class Pool {
  private final PoolSettings settings;
  private final Dispatcher dispatcher;
  private final PoolScope scope;
  private final Overflows overflows;
  private final Admission admission;
  private final OptionTasks optionTasks;
  private final PoolTimers timers;
  private final Stopper stopper;
  private final PoolObserver observer;
  private final boolean wrapsTasks;
  private final MapSubmitter.History mapHistory = new MapSubmitter.History();

  /** The hooks are null unless the pool's class is a user's. */
  public Pool(PoolSettings settings, @Nullable Hooks subclassHooks) {
    this.settings = settings;
    this.dispatcher = newDispatcher(settings, new AllHooks(subclassHooks));
    if (settings.steals()) {
      dispatcher.requireOwnQueue("workStealing").enableStealing();
    }
    NestedRuns nestedRuns = new NestedRuns();
    NestedRunner runner = new NestedRunner(dispatcher, nestedRuns, this::taskEnded);
    NestedWaits waits = new NestedWaits(dispatcher, settings.helps() ? runner : null);
    this.scope =
        new PoolScope(dispatcher, settings.environment(), waits, nestedRuns, this::taskEnded);
    this.overflows = new Overflows(dispatcher, runner);
    this.admission = new Admission(dispatcher, overflows);
    this.optionTasks = new OptionTasks(settings, dispatcher, scope);
    this.timers = new PoolTimers(settings, dispatcher, scope);
    this.stopper = new Stopper(dispatcher, scope);
    this.observer = new PoolObserver(settings.name(), dispatcher, nestedRuns, optionTasks.alarms());
    this.wrapsTasks = scope.wrapsTasks || settings.overload().groupBy() != null;
    if (wrapsTasks) {
      dispatcher.wrapOffers(task -> admission.grouped(scope.withContext(task)));
    }
    limitOverload(settings.overload());
  }

  private void limitOverload(OverloadSettings overload) {
    if (overload.maxQueueWaitNanos() > 0) {
      scope.dispatcher().limitQueueWait(overload.maxQueueWaitNanos());
    }
    if (overload.rate() > 0) {
      optionTasks.rateLimiter("rateLimit").set(overload.rate(), overload.ratePerNanos());
    }
    if (overload.groupBy() != null) {
      admission.groupWith(optionTasks::inCallersGroup);
    }
  }

  private static Dispatcher newDispatcher(PoolSettings settings, Hooks hooks) {
    ThreadFactory factory =
        Objects.requireNonNullElseGet(
            settings.threadFactory(),
            () -> new PoolThreadFactory(settings.name(), /* daemons= */ false));
    BlockingQueue<Runnable> queue = settings.queue();
    Reporter reporter = new Reporter(settings.name());
    return queue == null
        ? new OwnQueueDispatcher(settings.limits(), factory, hooks, reporter)
        : new UserQueueDispatcher(queue, settings.limits(), factory, hooks, reporter);
  }

  public PoolSettings settings() {
    return settings;
  }

  public Dispatcher dispatcher() {
    return dispatcher;
  }

  public PoolScope scope() {
    return scope;
  }

  public Overflows overflows() {
    return overflows;
  }

  public Admission admission() {
    return admission;
  }

  public OptionTasks optionTasks() {
    return optionTasks;
  }

  public PoolTimers timers() {
    return timers;
  }

  public Stopper stopper() {
    return stopper;
  }

  public PoolObserver observer() {
    return observer;
  }

  public MapSubmitter.History mapHistory() {
    return mapHistory;
  }

  /** Makes a future with no option. The arguments are those of its constructor. */
  public <T extends @Nullable Object> PoolTask<T> newTask(Object body, @Nullable Object result) {
    dispatcher.expectFutures();
    return new PoolTask<>(scope, body, result);
  }

  /** Refuses sizes that this kind of pool cannot have. */
  public void checkMayResize(int min, int max) {
    if (settings.sizing() == PoolSettings.Sizing.ONE_THREAD && (min != 1 || max != 1)) {
      throw unsupported("is from Pools.single, and must keep its one thread to keep order.");
    }
  }

  /** Refuses an overflow policy that would add threads, if this pool cannot have one. */
  public void checkSuits(OverflowPolicy policy) {
    if (policy.grows()) {
      dispatcher.requireOwnQueue(policy.description());
      checkMayResize(1, 2);
      if (settings.sizing() == PoolSettings.Sizing.CORE_SIZE) {
        throw unsupported("never exceeds its core size, and so cannot use " + policy.description());
      }
    }
  }

  private UnsupportedOperationException unsupported(String predicate) {
    return new UnsupportedOperationException(dispatcher.reporter().say(predicate));
  }

  private void taskEnded(Runnable task, @Nullable Throwable failure) {
    if (failure != null) {
      dispatcher.counts().failed.incrementAndGet();
      dispatcher.counts().recent.failed(failure, null);
    }
    stopper.taskEnded(task, failure);
  }

  /** What the pool itself does around a task and at its end, and then what its subclass does. */
  private final class AllHooks implements Hooks {
    private final @Nullable Hooks subclass;

    AllHooks(@Nullable Hooks subclass) {
      this.subclass = subclass;
    }

    @Override
    public void beforeExecute(Thread thread, Runnable task) {
      if (subclass != null) {
        subclass.beforeExecute(thread, asSubmitted(task));
      }
    }

    @Override
    public void afterExecute(Runnable task, @Nullable Throwable failure) {
      taskEnded(task, failure);
      if (subclass != null) {
        subclass.afterExecute(asSubmitted(task), failure == null ? hiddenFailure(task) : failure);
      }
    }

    /**
     * Returns what a plain task threw, if it was caught by a future that its user never asked for.
     */
    @SuppressWarnings("ReferenceEquality")
    private static @Nullable Throwable hiddenFailure(Runnable task) {
      return task instanceof TaskFuture<?> carrier
              && carrier.shown() != carrier
              && carrier.hasFailed()
          ? carrier.peekFailure()
          : null;
    }

    private Runnable asSubmitted(Runnable task) {
      return wrapsTasks ? Futures.asSubmitted(task) : task;
    }

    @Override
    public void terminated() {
      try {
        observer.terminated();
        optionTasks.terminated();
      } finally {
        if (subclass != null) {
          subclass.terminated();
        }
      }
    }
  }
}
