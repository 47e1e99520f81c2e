package dev.bobbin.internal.timers;

import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Headroom;
import dev.bobbin.internal.timers.Timetable.Added;
import dev.bobbin.internal.workers.Crew;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler's timers, from acceptance until the pool has them.
 *
 * <p>Scheduling with credit and cancelling take one stripe's lock and nothing else. Everything rare
 * happens under {@link #control}: checking the cap, starting the timer thread, handing due timers
 * over, and shutting down. Withdrawing all credit is how those steps keep the fast path out.
 */
public final class Timers extends FutureScope {
  /** The timer thread locks them all for each batch, so more would slow it. */
  private static final int MOST_STRIPES = 16;

  public final TimerOptions options;
  public final WindDown windDown;

  final OwnQueueEngine engine;
  final Timetable timetable;
  final LongSupplier clock = this::now;

  private final ReentrantLock control = new ReentrantLock();
  private final Crew crew;
  private final Handover handover;
  private final TimerThread thread;
  private final Runnable stripeEmptied = this::stripeEmptied;
  private final @Nullable LongSupplier timeSource;
  private final long origin;

  /** Timers that were cancelled after they came due, and may still lie in the pool's queue. */
  private final AtomicInteger cancelledInQueue = new AtomicInteger();

  private volatile boolean manualTime;

  public Timers(String name, OwnQueueEngine engine, TimerOptions options, FutureScope pool) {
    super(pool);
    this.engine = engine;
    this.crew = engine.crew();
    this.options = options;
    this.timeSource = options.timeSource();
    this.origin = readClock();
    int forCores = Integer.highestOneBit(2 * Runtime.getRuntime().availableProcessors());
    // A user's clock may stand still, and ties between threads keep their order only in one wheel.
    this.timetable = new Timetable(timeSource == null ? Math.min(forCores, MOST_STRIPES) : 1);
    this.handover = new Handover(timetable, engine);
    this.thread = new TimerThread(name, this);
    this.windDown = new WindDown(this, thread);
  }

  // Time

  /** Returns the nanoseconds since the scheduler was made. */
  public long now() {
    return Math.max(0, readClock() - origin);
  }

  /** Says that the time source will call {@link #timeMoved}, and stands still in between. */
  public void useManualTime() {
    manualTime = true;
  }

  long nanosToSleepUntil(long time) {
    long nanos = time - now();
    return manualTime && nanos > 0 ? Deadline.FOREVER : nanos;
  }

  private long readClock() {
    return timeSource == null ? System.nanoTime() : timeSource.getAsLong();
  }

  /** Adds a delay to a time. A negative delay counts as none, and a huge one as 292 years. */
  public static long plus(long time, long delay) {
    return time + Math.min(Math.max(0, delay), Wheel.NEVER - 1 - time);
  }

  byte stripeOfCaller() {
    return timetable.stripeOfCaller();
  }

  // Scheduling

  /** Hands over the timers that a task with no delay would otherwise overtake. */
  public void makeWayFor(Timer<?> immediate) {
    if (immediate.deadline() >= timetable.alarm()) {
      timeMoved();
    }
  }

  /**
   * Accepts a timer. Returns false if the scheduler is shut down.
   *
   * @throws RejectedExecutionException at the cap, or if a thread is needed and does not start
   */
  public boolean schedule(Timer<?> timer) {
    return !crew.isShutdown() && add(timer, false);
  }

  /** Puts a periodic timer back. It was accepted long ago, so the cap does not apply. */
  void repeat(Timer<?> timer) {
    boolean added = false;
    try {
      added = add(timer, true);
    } finally {
      if (!added) {
        drop(timer);
      }
    }
  }

  private boolean add(Timer<?> timer, boolean repeating) {
    Added added = timetable.add(timer);
    if (added == Added.NO_CREDIT) {
      if (!repeating) {
        // Before the lock, as it may call the user's thread factory.
        engine.ensureOneThread();
      }
      added = controlled(() -> addWithoutCredit(timer, repeating));
    }
    if (added == Added.SOONER) {
      thread.wake();
    }
    return added != Added.NO_CREDIT;
  }

  private Added addWithoutCredit(Timer<?> timer, boolean repeating) {
    if (windDown.isClosed() || (repeating && !windDown.mayRepeat())) {
      return Added.NO_CREDIT;
    }
    thread.ensureRunning();
    long room = (long) options.maxPending() - dueQueue().size();
    // No credit after shutdown, or a timer that came too late could slip past the policies.
    Added added = timetable.addAndGrantCredit(timer, crew.isShutdown() ? 0 : room, repeating);
    if (added == Added.NO_CREDIT && !crew.isShutdown()) {
      throw reporter.refusal(
          "%s timers and tasks are pending, which is its cap. Cancel some, or raise"
                  .formatted(options.maxPending())
              + " maxPendingTimers.",
          null);
    }
    return added;
  }

  // Cancelling

  /** Takes a cancelled timer out of wherever it is. */
  void forget(Timer<?> timer) {
    // Finding one in the pool's queue takes a walk, so that is put off until it clears many.
    if (!timetable.remove(timer, stripeEmptied)
        && cancelledInQueue.incrementAndGet() > engine.queue().size() / 2) {
      dueQueue();
    }
  }

  /** Returns the pool's queue, with no cancelled timer left in it. */
  BlockingQueue<Runnable> dueQueue() {
    if (cancelledInQueue.get() > 0) {
      controlled(() -> cancelledInQueue.getAndSet(0) > 0 && engine.purge());
    }
    return engine.queue();
  }

  /** Removes the timers whose decoration was cancelled and did not pass that on. */
  public void purge() {
    purge(timetable.timers());
  }

  static void purge(List<Timer<?>> pending) {
    for (Timer<?> timer : pending) {
      if (timer.face() instanceof Future<?> face && face.isCancelled()) {
        Futures.drop(timer, timer.timers().reporter);
      }
    }
  }

  /** Call this when threads may have become free to retire, so that the last is not held. */
  public void limitsChanged() {
    thread.wake();
  }

  boolean remove(Timer<?> timer) {
    return timetable.remove(timer, stripeEmptied);
  }

  /**
   * The timer thread sleeps on towards a cancelled deadline, unless something waits for its end.
   */
  private void stripeEmptied() {
    if (crew.isShutdown() || crew.limits().core() == 0 || crew.limits().coreTimesOut()) {
      thread.wake();
    }
  }

  static void drop(Timer<?> timer) {
    Futures.drop(timer.face(), timer.timers().reporter);
    Futures.drop(timer, timer.timers().reporter);
  }

  // Firing

  /** Hands the timers that are due to the pool. Returns when the next one is. */
  long fireDue() {
    long next = controlled(() -> handover.run(now()));
    // Outside the lock, as it may call the user's thread factory.
    engine.startThreadsForAccepted();
    return next;
  }

  /** Returns whether no task is in the pool and no timer is due, at one moment. It fires any. */
  public boolean isIdle() {
    // The pool first: a periodic task that has left it by now is back in a wheel.
    if (controlled(() -> engine.idleWatch.isIdle() && timetable.alarm() > now())) {
      return true;
    }
    timeMoved();
    return false;
  }

  /** Fires what is due without waiting for the timer thread, and tells that thread. */
  public void timeMoved() {
    try {
      fireDue();
    } finally {
      thread.wake();
    }
  }

  /** Runs {@code action} while no timer is on its way from a wheel to the pool. */
  <T> T controlled(Supplier<T> action) {
    Headroom.toStart();
    control.lock();
    try {
      if (handover.isUnfinished()) {
        handover.run(now());
      }
      return action.get();
    } finally {
      control.unlock();
    }
  }
}
