package dev.bobbin.internal.engine;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.workers.Feed;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.internal.workers.StartFailure;
import dev.bobbin.internal.workers.Watcher;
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
public final class UserQueueEngine extends Engine {
  /** A user's queue cannot be told of a shutdown, so waits that must notice one last this long. */
  static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** A rival may empty the queue and refill it between two looks, so one look proves nothing. */
  private static final int EVICTION_ATTEMPTS = 16;

  private final BlockingQueue<Runnable> queue;
  private final AtomicLong evictions = new AtomicLong();

  /** The feeds of the live workers. Its monitor also guards {@link #completedByFormerWorkers}. */
  private final Set<UserQueueFeed> feeds = new HashSet<>();

  private final AtomicLong removed = new AtomicLong();
  private volatile @Nullable Arrivals arrivals;
  private long completedByFormerWorkers;

  public UserQueueEngine(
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
    int blocked = turnstile.blocked();
    return (blocked == 0 || blocked < queue.remainingCapacity()) && admit(task);
  }

  private boolean admit(Runnable task) {
    return booked(task, enqueue(task));
  }

  private boolean enqueue(Runnable task) {
    if (crew.refusesCaller()) {
      return false;
    }
    if (crew.size() < crew.limits().core()
        && startWith(task, threads -> threads < crew.limits().core())) {
      return true;
    }
    noteArrival(task);
    if (queue.offer(task)) {
      return keep(task);
    }
    forgetArrival(task);
    return crew.size() < crew.limits().max()
        && startWith(task, threads -> threads < crew.limits().max());
  }

  private boolean startWith(Runnable task, IntPredicate wanted) {
    try {
      return start(task, wanted);
    } catch (StartFailure failure) {
      if (crew.size() == 0) {
        throw noThread(failure);
      }
      warnOf(failure);
      return false;
    }
  }

  /** Decides whether a task that is now in the queue can stay there. */
  private boolean keep(Runnable task) {
    // Pairs with UserQueueFeed.next(), which reads the state and then the queue. Without this
    // second read, the last worker could have left an empty queue just before the task went in.
    if (crew.refusesCaller() && withdraw(task)) {
      crew.tryTerminate();
      return false;
    }
    // Pairs with Crew.tryRetire().
    if (crew.size() < fewestThreads()) {
      try {
        startThreadsForBacklog();
      } catch (Throwable failure) {
        if (withdrawIfUnserved(task, failure)) {
          throw noThread(failure);
        }
      }
    }
    return true;
  }

  @Override
  boolean offerFromTurnstile(Runnable task, Deadline deadline) throws InterruptedException {
    while (!enqueue(task)) {
      long left = deadline.nanosLeft();
      if (left <= 0 || crew.isShutdown()) {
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
    while (unserved > 0 && start(null, threads -> threads < Math.max(1, crew.limits().core()))) {
      unserved--;
    }
  }

  @Override
  public Feed openFeed() {
    return new UserQueueFeed(this);
  }

  @Override
  public boolean needsMoreThan(int threads) {
    return threads < fewestThreads() && !queue.isEmpty();
  }

  /** Core threads leave after shutdown too, and a follow-up may have been queued for one. */
  private int fewestThreads() {
    return crew.takesFollowUps() ? Math.max(1, crew.limits().core()) : 1;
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
        crew.workers().values().stream()
            .filter(worker -> ((UserQueueFeed) worker.feed()).isBusy())
            .count();
  }

  @Override
  public long completedCount() {
    synchronized (feeds) {
      return completedByFormerWorkers + feeds.stream().mapToLong(UserQueueFeed::completed).sum();
    }
  }

  /** Counted where the tasks are, the furthest first, so that a submitter writes no counter. */
  @Override
  public long acceptedCount() {
    long gone = removed.get() + completedCount();
    long running =
        crew.workers().values().stream().filter(worker -> worker.currentTask() != null).count();
    return gone + running + queue.size();
  }

  @Override
  void stampTasks(boolean stamp) {
    arrivals = stamp ? new Arrivals(queue) : null;
  }

  private void noteArrival(Runnable task) {
    Arrivals noted = arrivals;
    if (noted != null) {
      noted.add(task);
    }
  }

  private void forgetArrival(Runnable task) {
    Arrivals noted = arrivals;
    try {
      if (noted != null) {
        noted.takeNewest(task);
      }
    } catch (OutOfMemoryError heapFull) {
      // The caller must still learn what became of its task.
    }
  }

  long queuedAt(Runnable task) {
    Arrivals noted = arrivals;
    return noted == null ? Watcher.UNKNOWN : noted.takeOldest(task);
  }

  void enlist(UserQueueFeed feed) {
    synchronized (feeds) {
      feeds.add(feed);
    }
  }

  void discharge(UserQueueFeed feed) {
    synchronized (feeds) {
      feeds.remove(feed);
      completedByFormerWorkers += feed.completed();
    }
  }

  @Override
  boolean offerInPlaceOfOldest(Runnable task, boolean spareStages) {
    int fruitless = 0;
    while (fruitless < EVICTION_ATTEMPTS && !crew.refusesCaller()) {
      long evictedBefore = evictions.get();
      Runnable evicted = spareStages ? removeOldestDroppable() : removeOldest();
      if (evicted != null) {
        evictions.incrementAndGet();
        drop(evicted);
      }
      // Not offer(): the place that was freed is this task's, whoever is blocked.
      if (admit(task)) {
        return true;
      }
      // A rival that got there first shows that there are tasks to evict.
      fruitless = evictions.get() == evictedBefore ? fruitless + 1 : 0;
    }
    return false;
  }

  private @Nullable Runnable removeOldest() {
    Runnable oldest = queue.poll();
    if (oldest != null) {
      noteRemoval(oldest);
    }
    return oldest;
  }

  private @Nullable Runnable removeOldestDroppable() {
    for (Runnable task : queue) {
      if (Futures.isDroppable(task) && queue.remove(task)) {
        noteRemoval(task);
        return task;
      }
    }
    return null;
  }

  @Override
  public OwnQueueEngine requireOwnQueue(String feature) {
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
