package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Headroom;
import dev.bobbin.internal.workers.Crew;
import org.jspecify.annotations.Nullable;

/** The fast path, through which every task passes: append, wake a worker, start a thread. */
public final class Intake {
  private final OwnQueueEngine engine;
  private final Crew crew;
  private final Lanes lanes;
  private final TaskQueue tasks;
  private final Ledger ledger;
  private final IdleWorkers idle;
  private final Turnstile turnstile;
  private final Lookout lookout;

  Intake(OwnQueueEngine engine) {
    this.engine = engine;
    this.crew = engine.crew;
    this.lanes = engine.lanes;
    this.tasks = lanes.normal;
    this.ledger = engine.ledger;
    this.idle = engine.idle;
    this.turnstile = engine.turnstile;
    this.lookout = new Lookout(tasks, ledger);
  }

  /** See {@link Engine#offer(Runnable)}. */
  boolean offer(Runnable task) {
    return admit(task, crew.places() - turnstile.blocked());
  }

  /** Whatever this throws, it has not queued the task, or has taken it back. */
  boolean admit(Runnable task, long places) {
    boolean accepted = enqueue(task, places);
    try {
      return engine.booked(task, accepted);
    } catch (StackOverflowError overflow) {
      return accepted;
    }
  }

  private boolean enqueue(Runnable task, long places) {
    if (crew.refusesCaller()) {
      return false;
    }
    boolean hasHeadroom = checkHeadroom();
    // 1. Append, within the bound.
    long departedBefore = ledger.departedAtLeast();
    Routed routed = engine.asRouted(task);
    long appended = routed == null ? append(task, tasks, null, places) : routed.enter(places);
    if (appended < 0) {
      if (routed != null) {
        // Its reservation may have kept the queue from closing.
        engine.mayBeEmpty();
      }
      return false;
    }
    // 2. Pairs with the recheck in OwnQueueFeed.sleep(). Read before the append, this could leave
    // a worker asleep beside the task.
    try {
      wakeIfNeeded(appended, hasHeadroom);
    } catch (StackOverflowError overflow) {
      // A worker lay down during this call. To take the task back needs as much stack as to wake.
    }
    try {
      // 3. Pairs with Crew.tryRetire(). The limits are read anew in case a resize missed the task.
      if (crew.vacancies() > 0 && needsThreadFor(appended, departedBefore)) {
        engine.startThreadsForBacklog();
      }
      return true;
    } catch (Throwable failure) {
      try {
        if (!engine.withdrawIfUnserved(task, failure)) {
          return true;
        }
      } catch (StackOverflowError overflow) {
        // The pool had a thread at checkHeadroom(), and that thread will get to the task.
        return true;
      }
      throw engine.noThread(failure);
    }
  }

  /**
   * Appends a task to a lane, unless the pool would then hold more than {@code places}.
   *
   * @param place if not null, is set to where the task went
   * @return how many tasks the pool has ever had, or less than zero if it is full or closed
   */
  public long append(Runnable task, Lane lane, @Nullable Place place, long places) {
    return append(task, lanes.open(lane), place, places);
  }

  private long append(Runnable task, TaskQueue queue, @Nullable Place place, long places) {
    // A stale count of departures can only refuse too soon.
    long departed = ledger.departedAtLeast();
    while (true) {
      long limit = departed + places;
      long position =
          queue == tasks
              ? tasks.offer(task, limit, place)
              : lanes.offerToSide(queue, task, place, limit);
      if (position >= 0) {
        return position + 1;
      }
      if (position == TaskQueue.CLOSED && queue != tasks) {
        // Its reservation may have kept somebody out.
        turnstile.signalRoom();
      }
      long before = departed;
      departed = ledger.departed();
      if (position == TaskQueue.CLOSED || departed == before) {
        return position;
      }
    }
  }

  /** If the task will need a thread woken or started, proves the stack for it while it is easy. */
  private boolean checkHeadroom() {
    if (crew.size() == 0) {
      Headroom.toStart();
    } else if (needsWaking()) {
      Headroom.toWake();
    } else {
      return false;
    }
    return true;
  }

  /**
   * A paused pool wakes a worker when it resumes, having first cleared the flag that is read here.
   */
  private boolean needsWaking() {
    return idle.needsWaking() && !lanes.isPaused();
  }

  private void wakeIfNeeded(long appended, boolean hasHeadroom) {
    if (needsWaking()) {
      wake(appended, hasHeadroom);
    } else if (lookout.isDue(appended) && idle.hasSleepers()) {
      relieveStalledSearcher(appended);
    }
  }

  private void wake(long appended, boolean hasHeadroom) {
    if (!hasHeadroom) {
      Headroom.toWake();
    }
    idle.wakeOne(/* searchersAllowed= */ 0);
    if (appended != Routed.NEEDS_NO_THREAD) {
      lookout.sample(appended);
    }
  }

  private void relieveStalledSearcher(long appended) {
    try {
      if (!lookout.findsSearchStalled(appended) || lanes.isPaused()) {
        return;
      }
    } catch (OutOfMemoryError heapFull) {
      // The first look links code, which allocates. The task is in, and the searcher will find it.
      return;
    }
    Headroom.toWake();
    idle.wakeOne(/* searchersAllowed= */ Integer.MAX_VALUE);
  }

  /** Takes the number of tasks ever appended, up to the caller's. */
  private boolean needsThreadFor(long appended, long departedBefore) {
    if (appended == Routed.NEEDS_NO_THREAD || !isShortOfThreads(appended - departedBefore)) {
      return false;
    }
    // A later task that has left may hide this one, if it never asked for a thread or got none.
    return crew.size() == 0
        || isShortOfThreads(lanes.hasSides() ? ledger.runnable() : appended - ledger.departed());
  }

  boolean isShortOfThreads(long held) {
    return crew.vacancies() > 0 && crew.size() < crew.limits().threadsFor(held);
  }

  boolean offerFromTurnstile(Runnable task, Deadline deadline) throws InterruptedException {
    while (true) {
      turnstile.watchForRoom();
      if (enqueue(task, crew.places())) {
        return true;
      }
      long left = deadline.nanosLeft();
      if (left <= 0 || crew.refusesCaller()) {
        return false;
      }
      turnstile.awaitSignal(left);
    }
  }
}
