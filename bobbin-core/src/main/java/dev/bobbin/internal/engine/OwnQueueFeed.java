package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.workers.Crew;
import dev.bobbin.internal.workers.Feed;
import dev.bobbin.internal.workers.Limits;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** How one worker finds its next task in Bobbin's queue: it polls, then searches, then sleeps. */
final class OwnQueueFeed implements Feed {
  private static final long NAP_NANOS = Long.getLong("nap", 20_000);
  private static final int LOSSES = Integer.getInteger("losses", 4);
  private static final int FAN = Integer.getInteger("fan", 1);

  private final OwnQueueEngine engine;
  private final Crew crew;
  private final TaskQueue tasks;
  private final Ledger ledger;
  private final IdleWorkers idle;
  private final IdleWorkers.Sleeper sleeper = new IdleWorkers.Sleeper();

  private long knownTaken;
  private int losses;
  private boolean released;

  OwnQueueFeed(OwnQueueEngine engine) {
    this.engine = engine;
    this.crew = engine.crew;
    this.tasks = engine.tasks;
    this.ledger = engine.ledger;
    this.idle = engine.idle;
  }

  @Override
  public @Nullable Runnable next() {
    while (!released && !crew.isStopping() && !(crew.isOverstaffed() && crew.tryRetire(0))) {
      Runnable task = tasks.poll(knownTaken);
      if (task == TaskQueue.LOST_RACE) {
        if (++losses < LOSSES) {
          continue;
        }
        losses = 0;
        task = null;
      }
      if (task == null) {
        task = search();
      }
      if (task != null) {
        return task;
      }
    }
    idle.wakeUnlessSearching(1);
    return null;
  }

  @Override
  public void taskEnded() {
    knownTaken = ledger.complete();
    engine.turnstile.signalRoom();
  }

  @Override
  public void rouse() {
    LockSupport.unpark(sleeper.thread);
  }

  private @Nullable Runnable search() {
    idle.beginSearch();
    while (true) {
      if (crew.isShutdown() && (crew.isStopping() || engine.isDrained())) {
        released = true;
        idle.endSearch();
        return null;
      }
      if (idle.count() < crew.size() && engine.pace.isFast()) {
        if (!idle.hasSeveralSearchers()) {
          Thread.interrupted();
          LockSupport.parkNanos(this, NAP_NANOS);
          continue;
        }
      } else {
        Runnable task = take();
        if (task == null && engine.spinner.spinUntil(OwnQueueFeed::hasWork, this)) {
          task = take();
          if (task == null) {
            continue;
          }
        }
        if (task != null) {
          if (idle.endSearch() && hasWork()) {
            idle.wakeUnlessSearching(FAN);
          }
          return task;
        }
      }
      if (!sleep()) {
        return null;
      }
    }
  }

  private @Nullable Runnable take() {
    knownTaken = ledger.completed();
    Runnable task;
    do {
      task = tasks.poll(knownTaken);
    } while (task == TaskQueue.LOST_RACE);
    return task;
  }

  private boolean hasWork() {
    return tasks.hasWork(knownTaken);
  }

  /** Returns true once woken to search, or false after timing out. */
  private boolean sleep() {
    if (sleeper.thread == null) {
      sleeper.thread = Thread.currentThread();
    }
    if (idle.lieDown(sleeper) && hasWork()) {
      idle.wakeUnlessSearching(1);
    }
    long start = System.nanoTime();
    long slept = 0;
    while (sleeper.isAsleep()) {
      long allowed = crew.idleNanosAllowed();
      if (slept >= allowed && idle.getUp(sleeper)) {
        released = crew.tryRetire(slept);
        return false;
      }
      Thread.interrupted();
      if (allowed == Limits.FOREVER) {
        LockSupport.park(this);
      } else {
        LockSupport.parkNanos(this, allowed - slept);
      }
      slept = System.nanoTime() - start;
    }
    engine.spinner.parkedFor(slept);
    return true;
  }
}
