package dev.bobbin;

import dev.bobbin.internal.control.Alarms;
import dev.bobbin.internal.control.Controls;
import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.threads.PoolThreadFactory;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The parts of a pool that exist only once they are used. */
final class Features {
  /** More than one, so that a callback that blocks does not hold up every other timeout. */
  private static final int MOST_ALARM_THREADS = 4;

  private static final Duration ALARM_KEEP_ALIVE = Duration.ofSeconds(1);

  final boolean helps;
  final Alarms alarms;

  /** Whether the last item of any {@code map} was accepted without the overflow policy. */
  volatile boolean mapHadPlace;

  private final ThreadPool pool;
  private final ThreadFactory alarmThreads;
  private final @Nullable LongSupplier timeSource;
  private volatile @Nullable Controls controls;
  private volatile @Nullable Stop stop;
  private int stoppers;

  Features(ThreadPool pool, String name, boolean helps, @Nullable LongSupplier timeSource) {
    this.timeSource = timeSource;
    this.alarms = new Alarms(this::newAlarmScheduler, timeSource);
    this.pool = pool;
    this.helps = helps;
    // Now, so that the threads owe nothing to the submitter who first needs one.
    this.alarmThreads = new PoolThreadFactory(name + "-alarm", /* daemons= */ true);
  }

  /** Refuses the feature if the pool runs on a user's queue. */
  Controls controls(String feature) {
    Controls made = controls;
    return made == null ? makeControls(pool.engine.requireOwnQueue(feature)) : made;
  }

  private synchronized Controls makeControls(OwnQueueEngine engine) {
    Controls made = controls;
    if (made == null) {
      made = new Controls(engine, pool.futures, alarms, task -> ended(task, null), helps);
      controls = made;
    }
    return made;
  }

  private ScheduledExecutorService newAlarmScheduler() {
    boolean keepsThreads = pool.getCorePoolSize() > 0 && !pool.allowsCoreThreadTimeOut();
    SchedulerBuilder builder =
        Scheduler.builder(pool.name() + "-alarm")
            .threads(keepsThreads ? 1 : 0, MOST_ALARM_THREADS)
            .keepAlive(ALARM_KEEP_ALIVE)
            .maxPendingTimers(Integer.MAX_VALUE)
            .queueCapacity(Integer.MAX_VALUE)
            .threadFactory(alarmThreads);
    builder.ignoreAgents();
    return (timeSource == null ? builder : builder.timeSource(timeSource)).build();
  }

  /** Callers that overlap share their books. */
  StopReport stop(Deadline deadline, boolean finishQueue) {
    Stop current;
    synchronized (this) {
      current = stop;
      if (current == null) {
        current = new Stop(pool);
        stop = current;
      }
      stoppers++;
    }
    try {
      return current.run(deadline, finishQueue);
    } finally {
      synchronized (this) {
        if (--stoppers == 0) {
          stop = null;
        }
      }
    }
  }

  /** The failure is one that the task passed on to its thread. */
  void ended(Runnable task, @Nullable Throwable failure) {
    if (failure != null) {
      pool.engine.counts().failed.incrementAndGet();
    }
    Stop current = stop;
    if (current != null) {
      current.ended(task, failure);
    }
  }
}
