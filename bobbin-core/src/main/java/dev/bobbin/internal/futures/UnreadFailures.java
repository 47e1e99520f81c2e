package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.threads.PoolThread;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Reports each failure that nobody reads: when its future is collected, or else when the JVM exits.
 * The end of its pool is too early, as futures are often read after that.
 *
 * <p>It has a daemon thread and a shutdown hook only while there are such failures, as either would
 * keep Bobbin's classes from being unloaded.
 */
public final class UnreadFailures {
  public static final UnreadFailures ALL = new UnreadFailures();

  /** The least time between two writes to the log, and how long the idle thread stays. */
  private static final long ROUND_MILLIS = 1_000;

  /** While this many pools wait for a slow log, the failures of others are reported together. */
  private static final int MOST_UNWRITTEN_POOLS = 100;

  private final FailureLog otherPools = new FailureLog(new Reporter("(one of many)"));
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
  private final Thread exitHook = PoolThread.newDaemon("bobbin-unread-failures-exit", this::exit);

  /** Held while the log is written, so that the JVM does not halt in the middle of a message. */
  private final ReentrantLock writing = new ReentrantLock();

  private volatile boolean exiting;

  // Guarded by this object's monitor.
  private final Set<FailureLog> unwritten = new LinkedHashSet<>();
  private @Nullable Watch newest;
  private int writers;
  private boolean hasExitHook;
  private @Nullable Thread thread;
  private boolean threadIsAsleep;

  private UnreadFailures() {}

  /** What a task threw, as its future keeps it. */
  record Failure(Throwable cause, Watch watch) {
    Throwable read() {
      ALL.forget(watch);
      return cause;
    }
  }

  /**
   * Detects that a failed future was collected. The list is intrusive, so that adding and removing
   * never allocate.
   */
  private static final class Watch extends PhantomReference<Object> {
    final FailureLog log;
    final String type;
    FailureLog.@Nullable Sample sample;
    @Nullable Watch older;
    @Nullable Watch newer;

    Watch(TaskFuture<?> future, Throwable cause, FailureLog log) {
      super(future, ALL.collected);
      this.log = log;
      this.type = cause.getClass().getName();
      this.sample = log.sample(cause, future.name());
    }
  }

  Failure watch(TaskFuture<?> future, Throwable cause, FailureLog log) {
    Failure failure = new Failure(cause, new Watch(future, cause, log));
    add(failure.watch);
    return failure;
  }

  /** Reports every failure that is unread so far. */
  public void reportAll() {
    synchronized (this) {
      while (newest != null) {
        report(newest);
      }
    }
    write();
  }

  /** Reports at once if the JVM is exiting, as it is then too late to add a shutdown hook. */
  void reportAllIfExiting() {
    if (exiting) {
      reportAll();
    }
  }

  // The watches

  private synchronized void add(Watch watch) {
    // Each add also drains the reference queue, or a slow log would let the watches pile up.
    reportCollected();
    watch.older = newest;
    if (newest != null) {
      newest.newer = watch;
    }
    newest = watch;
    adjustThreads();
  }

  private synchronized void forget(Watch watch) {
    if (unlink(watch)) {
      try {
        watch.log.release(watch.type, watch.sample);
      } catch (OutOfMemoryError heapFull) {
        // The reader must get its failure. The pool will take one sample less.
      }
      watch.sample = null;
      adjustThreads();
    }
  }

  private void reportCollected() {
    for (Reference<?> watch; (watch = collected.poll()) != null; ) {
      report((Watch) watch);
    }
  }

  private synchronized void report(Watch watch) {
    if (unlink(watch)) {
      boolean hasRoom = unwritten.size() < MOST_UNWRITTEN_POOLS || unwritten.contains(watch.log);
      FailureLog log = hasRoom ? watch.log : otherPools;
      unwritten.add(log);
      log.add(watch.type, watch.sample);
      watch.log.release(watch.type, watch.sample);
    }
  }

  /** Returns false if it has been read or reported already. */
  @SuppressWarnings("ReferenceEquality")
  private boolean unlink(Watch watch) {
    if (watch.newer != null) {
      watch.newer.older = watch.older;
    } else if (watch == newest) {
      newest = watch.older;
    } else {
      return false;
    }
    if (watch.older != null) {
      watch.older.newer = watch.newer;
    }
    watch.older = null;
    watch.newer = null;
    watch.clear();
    return true;
  }

  // The thread and the hook

  private void adjustThreads() {
    boolean needed = newest != null || !unwritten.isEmpty() || writers > 0;
    try {
      setExitHook(needed);
      if (thread == null && needed) {
        Thread started = PoolThread.newDaemon("bobbin-unread-failures", this::run);
        started.start();
        thread = started;
      } else if (thread != null && threadIsAsleep && (newest == null || !unwritten.isEmpty())) {
        thread.interrupt();
        threadIsAsleep = false;
      }
    } catch (OutOfMemoryError | StackOverflowError noRoom) {
      // The caller is ending or reading a future, and must go on. The next failure tries again.
    }
  }

  private void setExitHook(boolean needed) {
    try {
      if (needed && !hasExitHook) {
        Runtime.getRuntime().addShutdownHook(exitHook);
      } else if (!needed && hasExitHook) {
        Runtime.getRuntime().removeShutdownHook(exitHook);
      }
    } catch (IllegalStateException | IllegalArgumentException hooksAreRunning) {
      exiting = true;
    }
    hasExitHook = needed;
  }

  private void exit() {
    exiting = true;
    reportAll();
  }

  private void run() {
    while (true) {
      try {
        if (!awaitUnwritten()) {
          return;
        }
        write();
        collectForOneRound();
      } catch (InterruptedException | OutOfMemoryError tryAgain) {
        // Only adjustThreads() has reason to interrupt this thread.
      }
    }
  }

  /** Waits for something to log. Returns false if nothing is watched, and the thread must end. */
  private boolean awaitUnwritten() {
    synchronized (this) {
      if (!unwritten.isEmpty()) {
        return true;
      }
      if (newest == null) {
        thread = null;
        return false;
      }
      threadIsAsleep = true;
    }
    try {
      report((Watch) collected.remove());
    } catch (InterruptedException woken) {
      // Another thread has found something to write, or has read the last failure.
    }
    synchronized (this) {
      // So that no interrupt reaches a log handler.
      threadIsAsleep = false;
      Thread.interrupted();
    }
    return true;
  }

  private void collectForOneRound() throws InterruptedException {
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ROUND_MILLIS);
    for (long left = ROUND_MILLIS;
        left > 0;
        left = TimeUnit.NANOSECONDS.toMillis(end - System.nanoTime())) {
      if (collected.remove(left) instanceof Watch watch) {
        report(watch);
      }
    }
  }

  private void write() {
    boolean locked = awaitOtherWriter();
    List<FailureLog> logs;
    synchronized (this) {
      logs = new ArrayList<>(unwritten);
      unwritten.clear();
      writers++;
    }
    try {
      logs.forEach(FailureLog::write);
    } finally {
      if (locked) {
        writing.unlock();
      }
      synchronized (this) {
        writers--;
        adjustThreads();
      }
    }
  }

  /**
   * Tries to take the write lock. The wait is bounded, as a log handler that hangs must not keep
   * the JVM from exiting.
   */
  private boolean awaitOtherWriter() {
    try {
      return writing.tryLock(ROUND_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
