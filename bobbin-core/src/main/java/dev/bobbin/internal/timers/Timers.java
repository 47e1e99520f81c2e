package dev.bobbin.internal.timers;

import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.PoolTask;
import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.StackGuard;
import dev.bobbin.internal.timers.TimerWheels.Added;
import dev.bobbin.internal.workers.WorkerSet;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool's timers, from acceptance until the pool has them.
 *
 * <p>Scheduling with credit (see {@link TimerWheels}) and cancelling take one stripe's lock and
 * nothing else. Everything rare happens under {@link #control}: checking the cap, starting the
 * timer thread, handing due timers over, and shutting down. Withdrawing all credit is how those
 * steps keep the fast path out.
 */
public final class Timers extends FutureScope {
  /** The timer thread locks them all for each batch, so more would slow it. */
  private static final int MOST_STRIPES = 16;

  public final TimerOptions options;
  public final TimerShutdown shutdown;

  final OwnQueueDispatcher dispatcher;
  final TimerWheels wheels;
  final WallClock wallClock;
  final LongSupplier clock = this::now;

  private final ReentrantLock control = new ReentrantLock();
  private final WorkerSet workers;
  private final TimerHandoff handoff;
  private final TimerThread thread;
  private final Runnable stripeEmptied = this::stripeEmptied;
  private final @Nullable LongSupplier timeSource;
  private final long origin;

  /** Timers that were cancelled after they came due, and may still be in the pool's queue. */
  private final AtomicInteger cancelledInQueue = new AtomicInteger();

  /** Decorated tasks that had no delay. Their wrapper hides {@link Timer#hadNoDelay}. */
  private final Set<Runnable> decoratedWithNoDelay =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private volatile boolean manualTime;

  public Timers(
      String name,
      OwnQueueDispatcher dispatcher,
      TimerOptions options,
      @Nullable LongSupplier timeSource,
      FutureScope pool) {
    super(pool);
    this.dispatcher = dispatcher;
    this.workers = dispatcher.workers();
    this.options = options;
    this.timeSource = timeSource;
    this.origin = readClock();
    this.wallClock =
        new WallClock(this, timeSource instanceof InstantSource own ? own : InstantSource.system());
    int forCores = Integer.highestOneBit(2 * Runtime.getRuntime().availableProcessors());
    // A user's clock may stand still, and ties between threads keep their order only in one wheel.
    this.wheels = new TimerWheels(timeSource == null ? Math.min(forCores, MOST_STRIPES) : 1);
    this.handoff = new TimerHandoff(wheels, dispatcher);
    this.thread = new TimerThread(name, this);
    this.shutdown = new TimerShutdown(this, thread);
  }

  // Time

  /** Returns the nanoseconds since the timers were made. */
  public long now() {
    return Math.max(0, readClock() - origin);
  }

  /** Says that the time source will call {@link #timeMoved}, and stands still in between. */
  public void useManualTime() {
    manualTime = true;
  }

  public long nanosToSleepUntil(long time) {
    long nanos = time - now();
    if (manualTime && nanos > 0) {
      return Deadline.FOREVER;
    }
    return wallClock.hasTimers() ? Math.min(nanos, WallClock.CHECK_NANOS) : nanos;
  }

  /** Returns a time from now before which no timer is due. */
  public long nanosUntilDue() {
    long alarm = wheels.alarm();
    return alarm == Wheel.NEVER ? Deadline.FOREVER : alarm - now();
  }

  /** Whether a start is not in the future. */
  public boolean hasCome(Start start) {
    return start.at() == null ? start.delayNanos() <= 0 : !start.at().isAfter(wallClock.now());
  }

  private long readClock() {
    return timeSource == null ? System.nanoTime() : timeSource.getAsLong();
  }

  /** Adds a delay to a time. A negative delay counts as none, and a huge one as 292 years. */
  public static long plus(long time, long delay) {
    return time + Math.min(Math.max(0, delay), Wheel.NEVER - 1 - time);
  }

  byte stripeOfCaller() {
    return wheels.stripeOfCaller();
  }

  // Scheduling

  /** Hands over the timers that a task with no delay would otherwise overtake. */
  public void makeWayFor(Timer<?> immediate) {
    if (immediate.deadline() >= wheels.alarm()) {
      timeMoved();
    }
  }

  /** Marks a timer that goes straight to the pool's queue, so that it may be evicted. */
  @SuppressWarnings("ReferenceEquality")
  public void noteNoDelay(Timer<?> timer) {
    timer.hadNoDelay = true;
    if (timer.whenDue() != timer) {
      decoratedWithNoDelay.add(timer.whenDue());
    }
  }

  /** Whether a queued task may be evicted. One that was accepted as a timer never is. */
  public boolean hadNoDelay(Runnable task) {
    return (task instanceof Timer<?> timer && timer.hadNoDelay)
        || task instanceof PoolTask
        || decoratedWithNoDelay.contains(task);
  }

  /**
   * Accepts a timer. Returns false if the scheduler is shut down.
   *
   * @throws RejectedExecutionException at the cap, or if a thread is needed and does not start
   */
  public boolean schedule(Timer<?> timer) {
    return !workers.isShutdown() && add(timer, false);
  }

  /** Reschedules a periodic timer. It is already accepted, so the cap does not apply. */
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
    Added added = wheels.add(timer);
    if (added == Added.NO_CREDIT) {
      if (!repeating) {
        // Before the lock, as it may call the user's thread factory.
        dispatcher.ensureOneThread();
      }
      added = controlled(() -> addWithoutCredit(timer, repeating));
    }
    if (added == Added.SOONER) {
      thread.wake();
    }
    return added != Added.NO_CREDIT;
  }

  private Added addWithoutCredit(Timer<?> timer, boolean repeating) {
    if (shutdown.isClosed() || (repeating && !shutdown.mayRepeat())) {
      return Added.NO_CREDIT;
    }
    thread.ensureRunning();
    long room = (long) options.maxPending() - dueQueue().size();
    // No credit after shutdown, or a timer that came too late could slip past the policies.
    Added added = wheels.addAndGrantCredit(timer, workers.isShutdown() ? 0 : room, repeating);
    if (added == Added.NO_CREDIT && !workers.isShutdown()) {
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
    // Finding one in the pool's queue takes a scan, so wait until half the queue is cancelled.
    if (!wheels.remove(timer, stripeEmptied)
        && cancelledInQueue.incrementAndGet() > dispatcher.queue().size() / 2) {
      dueQueue();
    }
  }

  /** Takes the cancelled timers out of the pool's queue. Returns false if there can be none. */
  public boolean purgeDue() {
    boolean mayHaveSome = cancelledInQueue.get() > 0;
    if (mayHaveSome) {
      controlled(() -> cancelledInQueue.getAndSet(0) > 0 && dispatcher.purge());
    }
    return mayHaveSome;
  }

  /** Returns the pool's queue, with no cancelled timer left in it. */
  BlockingQueue<Runnable> dueQueue() {
    purgeDue();
    return dispatcher.queue();
  }

  /** Removes the timers whose decoration was cancelled and did not pass that on. */
  public void purge() {
    purge(wheels.timers());
  }

  static void purge(List<Timer<?>> pending) {
    for (Timer<?> timer : pending) {
      if (timer.visibleTask() instanceof Future<?> visibleTask && visibleTask.isCancelled()) {
        Futures.drop(timer, timer.timers().reporter);
      }
    }
  }

  /**
   * Has the timer thread look again. After a change of limits, it may be keeping a needless worker.
   */
  public void wakeThread() {
    thread.wake();
  }

  boolean remove(Timer<?> timer) {
    boolean wasHere = wheels.remove(timer, stripeEmptied);
    if (wasHere) {
      timer.removed();
    }
    return wasHere;
  }

  /**
   * Wakes the timer thread if termination or the last worker's retirement waits for it to end.
   * Otherwise it may sleep until a cancelled deadline, which is harmless.
   */
  private void stripeEmptied() {
    if (workers.isShutdown() || workers.limits().core() == 0 || workers.limits().coreTimesOut()) {
      thread.wake();
    }
  }

  static void drop(Timer<?> timer) {
    Futures.drop(timer.visibleTask(), timer.timers().reporter);
    Futures.drop(timer, timer.timers().reporter);
  }

  // Firing

  /** Hands the timers that are due to the pool. Returns the next deadline. */
  public long fireDue() {
    long next =
        controlled(() -> {
          wallClock.followJump();
          return handoff.run(now());
        });
    // Outside the lock, as it may call the user's thread factory.
    dispatcher.startThreadsForAccepted();
    return next;
  }

  /**
   * Returns whether no task is in the pool and no timer is due. If not, it fires the due timers.
   */
  public boolean isIdle() {
    // Check the pool before the wheels: a periodic task that has left it is in a wheel.
    if (controlled(() -> dispatcher.quiescence().isIdle() && wheels.alarm() > now())) {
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
  <T extends @Nullable Object> T controlled(Supplier<T> action) {
    StackGuard.check();
    control.lock();
    try {
      if (handoff.isUnfinished()) {
        handoff.run(now());
      }
      return action.get();
    } finally {
      control.unlock();
    }
  }
}
