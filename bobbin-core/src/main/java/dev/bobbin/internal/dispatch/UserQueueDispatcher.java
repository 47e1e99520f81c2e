package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.internal.workers.StartFailure;
import dev.bobbin.internal.workers.TaskObserver;
import dev.bobbin.internal.workers.TaskSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Admission to a queue that the user supplied, which alone decides order and bounds. The order of
 * growth is the one that {@code ThreadPoolExecutor} documents.
 */
public final class UserQueueDispatcher extends Dispatcher {
  /** A user's queue cannot be told of a shutdown, so waits that must notice one last this long. */
  static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final BlockingQueue<Runnable> queue;

  /** The sources of the live workers. Its monitor also guards {@link #completedByFormerWorkers}. */
  private final Set<UserQueueSource> sources = new HashSet<>();

  private final AtomicLong removed = new AtomicLong();
  private volatile @Nullable EnqueueTimes enqueueTimes;
  private long completedByFormerWorkers;

  public UserQueueDispatcher(
      BlockingQueue<Runnable> queue,
      Limits limits,
      ThreadFactory factory,
      Hooks hooks,
      Reporter reporter) {
    super(limits, factory, hooks, reporter);
    this.queue = queue;
  }

  @Override
  public boolean offer(Runnable task) {
    int blocked = blockedSubmitters.size();
    return (blocked == 0 || blocked < queue.remainingCapacity()) && offerAheadOfBlocked(task);
  }

  /** Like {@link #offer(Runnable)}, but may take a place that a blocked submitter waits for. */
  public boolean offerAheadOfBlocked(Runnable task) {
    return noteAccepted(task, enqueue(task));
  }

  private boolean enqueue(Runnable task) {
    if (workers.refusesCaller()) {
      return false;
    }
    if (workers.size() < workers.limits().core()
        && startWith(task, threads -> threads < workers.limits().core())) {
      return true;
    }
    noteArrival(task);
    if (queue.offer(task)) {
      return keep(task);
    }
    forgetArrival(task);
    return workers.size() < workers.limits().max()
        && startWith(task, threads -> threads < workers.limits().max());
  }

  private boolean startWith(Runnable task, IntPredicate wanted) {
    try {
      return start(task, wanted);
    } catch (StartFailure failure) {
      if (workers.size() == 0) {
        throw noThread(failure);
      }
      warnOf(failure);
      return false;
    }
  }

  /** Decides whether a task that is now in the queue can stay there. */
  private boolean keep(Runnable task) {
    // Pairs with UserQueueSource.next(), which reads the state and then the queue. Without this
    // second read, the last worker could have left an empty queue just before the task went in.
    if (workers.refusesCaller() && withdraw(task)) {
      workers.tryTerminate();
      return false;
    }
    // Pairs with WorkerSet.tryRetire().
    if (workers.size() < fewestThreads()) {
      try {
        startThreadsForBacklog();
      } catch (Throwable failure) {
        if (withdrawIfNoThread(task, failure)) {
          throw noThread(failure);
        }
      }
    }
    return true;
  }

  @Override
  boolean offerBlocking(Runnable task, long nanos) throws InterruptedException {
    return blockedSubmitters.pass(nanos, deadline -> offerAsFirst(task, deadline));
  }

  private boolean offerAsFirst(Runnable task, Deadline deadline) throws InterruptedException {
    while (!enqueue(task)) {
      long left = deadline.nanosLeft();
      if (left <= 0 || workers.isShutdown()) {
        return false;
      }
      if (offerToQueue(task, Math.min(left, RECHECK_NANOS))) {
        return keep(task);
      }
    }
    return true;
  }

  private boolean offerToQueue(Runnable task, long nanos) throws InterruptedException {
    boolean queued = false;
    noteArrival(task);
    try {
      queued = queue.offer(task, nanos, TimeUnit.NANOSECONDS);
    } finally {
      if (!queued) {
        forgetArrival(task);
      }
    }
    return queued;
  }

  @Override
  void startThreadsForBacklog() throws StartFailure {
    int unserved = queue.size();
    while (unserved > 0 && start(null, threads -> threads < Math.max(1, workers.limits().core()))) {
      unserved--;
    }
  }

  @Override
  public TaskSource newTaskSource() {
    return new UserQueueSource(this);
  }

  @Override
  public boolean needsMoreThan(int threads) {
    return threads < fewestThreads() && !queue.isEmpty();
  }

  /** Core threads leave after shutdown too, and a follow-up may have been queued for one. */
  private int fewestThreads() {
    return workers.takesFollowUps() ? Math.max(1, workers.limits().core()) : 1;
  }

  @Override
  public boolean isDrained() {
    return queue.isEmpty();
  }

  @Override
  public BlockingQueue<Runnable> queue() {
    return queue;
  }

  @Override
  public int capacity() {
    return (int) Math.min(Integer.MAX_VALUE, (long) queue.size() + queue.remainingCapacity());
  }

  @Override
  public int activeCount() {
    return (int)
        workers.byThread().values().stream()
            .filter(worker -> ((UserQueueSource) worker.source()).isBusy())
            .count();
  }

  @Override
  public long completedCount() {
    synchronized (sources) {
      return completedByFormerWorkers
          + sources.stream().mapToLong(UserQueueSource::completed).sum();
    }
  }

  /** Counted where the tasks are, the furthest first, so that a submitter writes no counter. */
  @Override
  public long acceptedCount() {
    long gone = removed.get() + completedCount();
    long running =
        workers.byThread().values().stream().filter(worker -> worker.currentTask() != null).count();
    return gone + running + queue.size();
  }

  @Override
  void stampTasks(boolean stamp) {
    enqueueTimes = stamp ? new EnqueueTimes(queue) : null;
  }

  private void noteArrival(Runnable task) {
    EnqueueTimes noted = enqueueTimes;
    if (noted != null) {
      noted.add(task);
    }
  }

  private void forgetArrival(Runnable task) {
    EnqueueTimes noted = enqueueTimes;
    try {
      if (noted != null) {
        noted.takeNewest(task);
      }
    } catch (OutOfMemoryError heapFull) {
      // The caller must still learn what became of its task.
    }
  }

  long queuedAt(Runnable task) {
    EnqueueTimes noted = enqueueTimes;
    return noted == null ? TaskObserver.UNKNOWN : noted.takeOldest(task);
  }

  void register(UserQueueSource source) {
    synchronized (sources) {
      sources.add(source);
    }
  }

  void deregister(UserQueueSource source) {
    synchronized (sources) {
      sources.remove(source);
      completedByFormerWorkers += source.completed();
    }
  }

  @Override
  public OwnQueueDispatcher requireOwnQueue(String feature) {
    throw new UnsupportedOperationException(
        reporter.say(
            "cannot use %s: its queue is a %s. Make the pool with ThreadPool.builder(name)."
                .formatted(feature, queue.getClass().getName())));
  }

  /** The run state already keeps tasks out: see {@link #keep}. */
  @Override
  void closeQueue() {}

  @Override
  void closeWhenFinished() {}

  @Override
  public boolean isQueued(Predicate<Runnable> wanted) {
    return queue.stream().anyMatch(wanted);
  }

  @Override
  List<Runnable> drainQueue() {
    List<Runnable> drained = new ArrayList<>();
    try {
      queue.drainTo(drained);
      // A delay queue gives up only what is due.
      for (Runnable task : new ArrayList<>(queue)) {
        if (withdraw(task)) {
          drained.add(task);
        }
      }
    } catch (Throwable failure) {
      // Thrown on, this would lose the tasks that the queue has already given up.
      reporter.warn(
          "has a queue that threw while being emptied, and may still hold tasks", failure);
    }
    drained.forEach(this::noteRemoval);
    return drained;
  }

  @Override
  boolean withdraw(Runnable task) {
    boolean withdrawn = queue.remove(task);
    if (withdrawn) {
      forgetArrival(task);
    }
    return withdrawn;
  }

  @Override
  public void noteRemoval(Runnable task) {
    removed.incrementAndGet();
    try {
      queuedAt(task);
    } catch (OutOfMemoryError heapFull) {
      // The caller holds the task now, and must not lose it.
    }
  }
}
