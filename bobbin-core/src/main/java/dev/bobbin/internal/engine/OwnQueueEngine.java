package dev.bobbin.internal.engine;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.queue.Walk;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Headroom;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.Spinner;
import dev.bobbin.internal.workers.Feed;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.internal.workers.StartFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The fast path: admission to Bobbin's own queue, through which every task passes. */
public final class OwnQueueEngine extends Engine {
  /** A quarter of this slows {@code futures} by a sixth; four times this gains nothing. */
  private static final int CHUNK_SLOTS = 512;

  /** More places than any pool has, and few enough to add a count of tasks to. */
  private static final long NO_BOUND = Long.MAX_VALUE / 2;

  final TaskQueue tasks = new TaskQueue(CHUNK_SLOTS);
  final Ledger ledger = new Ledger(tasks);
  final IdleWorkers idle = new IdleWorkers();
  final Pace pace = new Pace(ledger);
  final Spinner spinner = new Spinner(tasks::appended);

  private final BlockingQueue<Runnable> view = new QueueView(this);
  private volatile boolean evicts = true;

  public OwnQueueEngine(Limits limits, ThreadFactory factory, Hooks hooks, Reporter reporter) {
    super(limits, factory, hooks, reporter);
  }

  @Override
  public boolean offer(Runnable task) {
    return admit(task, places() - turnstile.blocked());
  }

  /** Returns the most tasks that the pool may hold. Surplus threads do not use up capacity. */
  private long places() {
    Limits limits = crew.limits();
    return (long) Math.max(limits.ceiling(), crew.size()) + limits.capacity();
  }

  /** Queues a task that was accepted earlier: full or not, and after shutdown too, until closed. */
  public void enqueueAccepted(Runnable task) {
    tasks.offer(task, NO_BOUND);
    idle.wakeUnlessSearching(1);
  }

  /** Must follow each batch of {@link #enqueueAccepted}. */
  public void startThreadsForAccepted() {
    if (isShortOfThreads(ledger.held())) {
      serveBacklog();
    }
  }

  /** Keeps overflow policies from dropping queued tasks. Call this before the first task. */
  public void neverEvict() {
    evicts = false;
  }

  /** Whether any task is queued or running. */
  public boolean holdsTasks() {
    return ledger.held() > 0;
  }

  /** Whatever this throws, it has not queued the task, or has taken it back. */
  private boolean admit(Runnable task, long places) {
    if (crew.isShutdown()) {
      return false;
    }
    boolean hasHeadroom = checkHeadroom();
    // 1. Append, within the bound. A stale count of departures can only refuse too soon.
    long departed = ledger.departedAtLeast();
    long position;
    while ((position = tasks.offer(task, departed + places)) < 0) {
      long before = departed;
      departed = ledger.departed();
      if (position == TaskQueue.CLOSED || departed == before) {
        return false;
      }
    }
    // 2. Pairs with the recheck in OwnQueueFeed.sleep(). Read before the append, this could leave
    // a worker asleep beside the task.
    if (idle.needsWaking()) {
      wakeFor(task, hasHeadroom);
    }
    try {
      // 3. Pairs with Crew.tryRetire(). The limits are read anew in case a resize missed the task.
      if (needsThread(position + 1, departed)) {
        startThreadsForBacklog();
      }
      return true;
    } catch (Throwable failure) {
      try {
        if (!withdrawIfUnserved(task, failure)) {
          return true;
        }
      } catch (StackOverflowError overflow) {
        // The pool had a thread at checkHeadroom(), and that thread will get to the task.
        return true;
      }
      throw noThread(failure);
    }
  }

  /** If the task will need a thread woken or started, proves the stack for it while it is easy. */
  private boolean checkHeadroom() {
    if (crew.size() == 0) {
      Headroom.toStart();
    } else if (idle.needsWaking()) {
      Headroom.toWake();
    } else {
      return false;
    }
    return true;
  }

  private void wakeFor(Runnable task, boolean hasHeadroom) {
    try {
      if (!hasHeadroom) {
        Headroom.toWake();
      }
      idle.wakeUnlessSearching(1);
    } catch (StackOverflowError overflow) {
      if (withdraw(task)) {
        throw overflow;
      }
    }
  }

  private boolean needsThread(long appended, long departedAtLeast) {
    return isShortOfThreads(appended - departedAtLeast)
        // With no thread, later tasks may have left without starting one: the estimate is no use.
        && (crew.size() == 0 || isShortOfThreads(appended - ledger.departed()));
  }

  private boolean isShortOfThreads(long held) {
    int threads = crew.size();
    Limits limits = crew.limits();
    return threads < limits.ceiling() && threads < limits.threadsFor(held);
  }

  @Override
  boolean offerFromTurnstile(Runnable task, Deadline deadline) throws InterruptedException {
    while (true) {
      turnstile.watchForRoom();
      if (admit(task, places())) {
        return true;
      }
      long left = deadline.nanosLeft();
      if (left <= 0 || crew.isShutdown()) {
        return false;
      }
      turnstile.awaitSignal(left);
    }
  }

  @Override
  void startThreadsForBacklog() throws StartFailure {
    // Until enough, and not just one: a submitter that stalled may find its own task already run.
    boolean started;
    do {
      started = start(null, threads -> threads < crew.limits().threadsFor(ledger.held()));
    } while (started);
  }

  @Override
  public Feed openFeed() {
    return new OwnQueueFeed(this);
  }

  @Override
  public boolean needsMoreThan(int threads) {
    return threads < Math.min(ledger.held(), crew.limits().ceiling());
  }

  @Override
  public boolean isDrained() {
    return tasks.isExhausted();
  }

  @Override
  public BlockingQueue<Runnable> queue() {
    return view;
  }

  @Override
  public int capacity() {
    return crew.limits().capacity();
  }

  @Override
  public int activeCount() {
    return (int) Math.min(ledger.held(), crew.size());
  }

  @Override
  public long completedCount() {
    return ledger.completed();
  }

  @Override
  public void requireOwnQueue(String feature) {}

  @Override
  void closeQueue() {
    tasks.close();
    // The end of the queue is work that nobody can take, so each worker that leaves wakes the next.
    idle.wakeUnlessSearching(1);
  }

  @Override
  List<Runnable> drainQueue() {
    List<Runnable> drained = new ArrayList<>();
    Walk walk = tasks.walk(0);
    for (Runnable task = walk.next(); task != null; task = walk.next()) {
      if (walk.place().remove()) {
        drained.add(task);
      }
    }
    return drained;
  }

  @Override
  boolean withdraw(Runnable task) {
    boolean withdrawn = tasks.withdraw(task);
    turnstile.signalRoom();
    return withdrawn;
  }

  @Override
  boolean offerInPlaceOfOldest(Runnable task, boolean spareStages) {
    Predicate<Runnable> evictable = queued -> !spareStages || Futures.isDroppable(queued);
    if (!evicts || walkWaiting().find(evictable) == null) {
      // The workers may have emptied the queue meanwhile.
      return offer(task);
    }
    Headroom.toWake();
    // In, then out. The other way round, a rival could take the place or find nothing to evict.
    if (!admit(task, NO_BOUND)) {
      return false;
    }
    try {
      if (ledger.heldAtMost() > places()) {
        Futures.drop(removeFirst(walkWaiting(), evictable), reporter);
      }
    } catch (OutOfMemoryError heapFull) {
      // The new task is in. To hold one too many is better than to seem to refuse it.
    }
    return true;
  }

  /** Walks the tasks that no idle or starting worker is there for. */
  Walk walkWaiting() {
    return tasks.walk(ledger.completed() + crew.sizeWithStarting());
  }

  @Nullable Runnable removeFirst(Walk walk, Predicate<Runnable> wanted) {
    Runnable task;
    do {
      task = walk.find(wanted);
    } while (task != null && !remove(walk.place()));
    return task;
  }

  /** Removes a queued task and offers its place to a blocked submitter. */
  boolean remove(Walk.Place place) {
    boolean removed = place.remove();
    if (removed) {
      turnstile.signalRoom();
    }
    return removed;
  }
}
