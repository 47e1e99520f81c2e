package dev.bobbin.internal.workers;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.StackGuard;
import dev.bobbin.internal.threads.FactoryCaller;
import dev.bobbin.internal.threads.PoolThread;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Manages a pool's threads: how many there are, and when one starts or retires.
 *
 * <p>One lock guards every change. No task passes through it, and neither the thread factory nor a
 * hook runs under it. What submitters and workers read per task is volatile and rarely written.
 */
public final class WorkerSet extends PoolState {
  /**
   * How long to wait for another caller's start of the first thread. Far longer than a start takes
   * to fail, but bounded, as the thread factory may need a lock that the waiter holds.
   */
  private static final long FIRST_START_TIMEOUT_SECONDS = 1;

  private final Condition startSettled = lock.newCondition();

  private final WorkerList workerList = new WorkerList();
  private final FactoryCaller factoryCaller = new FactoryCaller();
  private final Map<Thread, Worker> workers = new ConcurrentHashMap<>();

  /** Workers whose thread is known to have started. Only they can be trusted with queued tasks. */
  private volatile int size;

  // Derived from the size and the limits, so that each task reads one field and not both.
  private volatile int threadsAllowed;
  private volatile long bound;

  private volatile int sizeWithStarting;
  private volatile boolean keepsOneThread;
  private volatile int largestSize;
  private volatile Limits limits;
  private volatile ThreadFactory threadFactory;
  private volatile @Nullable TaskObserver observer;

  public WorkerSet(
      Backlog backlog, Limits limits, ThreadFactory threadFactory, Hooks hooks, Reporter reporter) {
    super(backlog, hooks, reporter);
    this.limits = limits;
    setSize(0);
    this.threadFactory = threadFactory;
  }

  public int size() {
    return size;
  }

  @Override
  public int sizeWithStarting() {
    return sizeWithStarting;
  }

  /** Returns how many more threads the limits allow, which a shrink makes negative. */
  public int threadsAllowed() {
    return threadsAllowed;
  }

  /** Returns the most tasks that the pool may hold. Surplus threads do not use up capacity. */
  public long bound() {
    return bound;
  }

  private void setSize(int threads) {
    set(threads, limits);
  }

  private void set(int threads, Limits next) {
    int ceiling = next.ceiling();
    long room = (long) Math.max(ceiling, threads) + next.capacity();
    size = threads;
    threadsAllowed = ceiling - threads;
    bound = room;
    // Written last, so that a thread that sees larger limits also sees the larger bound.
    limits = next;
  }

  public int largestSize() {
    return largestSize;
  }

  public Map<Thread, Worker> byThread() {
    return Collections.unmodifiableMap(workers);
  }

  @Override
  public @Nullable Worker currentWorker() {
    return PoolThread.worker() instanceof Worker worker && worker.belongsTo(this)
        ? worker
        : workers.get(Thread.currentThread());
  }

  @Override
  void wakeWorkers() {
    workerList.wakeAll();
  }

  @Override
  void interruptWorkers() {
    workers.keySet().forEach(Thread::interrupt);
  }

  public ThreadFactory threadFactory() {
    return threadFactory;
  }

  public void setThreadFactory(ThreadFactory threadFactory) {
    this.threadFactory = threadFactory;
  }

  public @Nullable TaskObserver observer() {
    return observer;
  }

  public void setObserver(@Nullable TaskObserver observer) {
    this.observer = observer;
  }

  public Limits limits() {
    return limits;
  }

  /** Replaces the limits in one step. If {@code change} throws, nothing changes. */
  public void changeLimits(UnaryOperator<Limits> change) {
    lock.lock();
    try {
      Limits before = limits;
      set(size, change.apply(before));
      if (limits.idleNanosAllowed(size) != before.idleNanosAllowed(size)) {
        workerList.wakeAll();
      }
    } finally {
      lock.unlock();
    }
  }

  // Starting

  /**
   * Starts one worker if the run state allows it and {@code wanted} accepts the number of threads
   * that are running or starting.
   *
   * @param firstTask a task that the worker runs before it looks at the queue; it is not run unless
   *     this method returns true
   */
  public boolean tryStart(@Nullable Runnable firstTask, IntPredicate wanted) throws StartFailure {
    StackGuard.check();
    Worker worker = reserve(firstTask, wanted);
    if (worker == null) {
      return false;
    }
    Thread thread = null;
    Throwable failure = null;
    try {
      thread = factoryCaller.newThread(threadFactory, worker, currentWorker() != null);
      if (thread != null) {
        workers.putIfAbsent(thread, worker);
        thread.start();
      }
    } catch (Throwable thrown) {
      failure = thrown;
    }
    if (thread != null && failure == null) {
      confirm(worker);
    } else if (abandon(worker, thread)) {
      tryTerminate();
      throw new StartFailure(failure);
    }
    return true;
  }

  private @Nullable Worker reserve(@Nullable Runnable firstTask, IntPredicate wanted) {
    lock.lock();
    try {
      while (mayStart(firstTask)) {
        if (wanted.test(sizeWithStarting())) {
          Worker worker = new Worker(this, backlog, hooks, reporter, firstTask);
          workerList.add(worker);
          sizeWithStarting = workerList.size();
          return worker;
        }
        // With no thread yet, a queued task depends on another caller's start. If that one fails,
        // this caller must learn of it, to try its own or refuse its task.
        if (firstTask != null || size > 0 || workerList.size() == 0 || !awaitSettled()) {
          break;
        }
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  private boolean mayStart(@Nullable Runnable firstTask) {
    return !refusesCaller()
        || (state() == RunState.DRAINING && firstTask == null && !backlog.isDrained());
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is in reserve().
  private boolean awaitSettled() {
    // The caller's interrupt is not about this wait, and must not cut it short.
    boolean interrupted = Thread.interrupted();
    try {
      return startSettled.await(FIRST_START_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException interrupt) {
      interrupted = true;
      return true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Counts a worker as started. Both its starter and its own thread call this, as either may be
   * delayed. Only the first call has an effect.
   */
  private void confirm(Worker worker) {
    lock.lock();
    try {
      if (worker.isStarting) {
        worker.isStarting = false;
        long allowedBefore = idleNanosAllowed();
        int threads = size + 1;
        setSize(threads);
        largestSize = Math.max(largestSize, threads);
        startSettled.signalAll();
        if (idleNanosAllowed() != allowedBefore) {
          // Workers that parked with no timeout must now start their keep-alive.
          workerList.wakeAll();
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Undoes a failed start. Returns false if the worker is running after all, and so has its first
   * task.
   */
  private boolean abandon(Worker worker, @Nullable Thread thread) {
    lock.lock();
    try {
      if (!worker.isStarting) {
        return false;
      }
      deregister(worker, thread);
      startSettled.signalAll();
      return true;
    } finally {
      lock.unlock();
    }
  }

  private void deregister(Worker worker, @Nullable Thread thread) {
    if (thread != null) {
      workers.remove(thread, worker);
    }
    workerList.remove(worker);
    sizeWithStarting = workerList.size();
  }

  private void deregisterCaller(Worker worker) {
    PoolThread.setWorker(null);
    deregister(worker, Thread.currentThread());
  }

  /** Returns false if the starter has given this worker up, and so still owns its first task. */
  boolean register(Worker worker) {
    lock.lock();
    try {
      if (currentWorker() != worker) {
        return false;
      }
      confirm(worker);
      PoolThread.setWorker(worker);
      return true;
    } finally {
      lock.unlock();
    }
  }

  // Retiring

  /** Whether a shrink has left more threads than the limits allow. */
  public boolean isOverLimit() {
    return threadsAllowed < 0;
  }

  /** Returns how long a worker may idle before it should ask to retire. */
  public long idleNanosAllowed() {
    int threads = size;
    return threads == 1 && keepsOneThread ? Deadline.FOREVER : limits.idleNanosAllowed(threads);
  }

  /** Sets whether the last worker must stay, for tasks that are accepted but not yet queued. */
  public void keepOneThread(boolean keep) {
    lock.lock();
    try {
      keepsOneThread = keep;
      if (!keep && limits.idleNanosAllowed(size) != Deadline.FOREVER) {
        workerList.wakeAll();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Removes the calling worker, if it has idled long enough and no task needs it. */
  public boolean tryRetire(long idleNanos) {
    lock.lock();
    try {
      int threads = size;
      if (idleNanos < idleNanosAllowed()) {
        return false;
      }
      // Allocate first, so that an OutOfMemoryError changes nothing.
      Limits afterwards = limits.afterShrinkingTo(threads - 1);
      // Pairs with the read of threadsAllowed() after each enqueue. If the size fell only after the
      // backlog was asked, a submitter could count on this worker while it missed that task.
      setSize(threads - 1);
      boolean needed = true;
      try {
        needed = backlog.needsMoreThan(threads - 1);
      } finally {
        set(needed ? threads : threads - 1, needed ? limits : afterwards);
      }
      if (!needed) {
        deregisterCaller(Objects.requireNonNull(currentWorker()));
      }
      return !needed;
    } finally {
      lock.unlock();
    }
  }

  /** Removes a worker whose thread is ending, unless it has retired. */
  void remove(Worker worker) {
    lock.lock();
    try {
      if (currentWorker() == worker) {
        setSize(size - 1);
        deregisterCaller(worker);
      }
    } finally {
      lock.unlock();
    }
  }
}
