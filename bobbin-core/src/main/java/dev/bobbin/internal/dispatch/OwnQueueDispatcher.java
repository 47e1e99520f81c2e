package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.Spinner;
import dev.bobbin.internal.support.StackGuard;
import dev.bobbin.internal.support.StripedCounter;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.internal.workers.StartFailure;
import dev.bobbin.internal.workers.TaskSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gets tasks to workers through Bobbin's own queue: append, wake a worker, start a thread. */
public final class OwnQueueDispatcher extends Dispatcher {
  /** More than any pool can hold, and small enough to add a count of tasks to. */
  public static final long NO_BOUND = Long.MAX_VALUE / 2;

  /** From {@link #enter}: accepted, and in no need of a thread for now. */
  public static final long NOT_READY = 0;

  /** From {@link #enter}: the pool may have room, but the task's group has none. */
  public static final long GROUP_FULL = -3;

  private final ReadyQueue ready = new ReadyQueue();
  private final TaskCount count = ready.count();
  private final IdleWorkers idle = new IdleWorkers();
  private final GrowthThrottle throttle = new GrowthThrottle(workers, ready, count, idle);
  private final Quiescence quiescence = new Quiescence(this);
  private final WaitingTasks waiting = new WaitingTasks(this);
  private final OverloadControl overload = new OverloadControl(this);
  private final QueueView view = new QueueView(this);
  final StripedCounter helped = new StripedCounter();
  private final ThroughputGauge gauge = new ThroughputGauge(count, idle);
  private final Spinner spinner = Spinner.forWorkers(ready.normal()::appended);

  /**
   * Until the pool has made a future, it never looks at a task, which may share a cache line with
   * what workers write ({@code flood}). It is set before that future is published.
   */
  private boolean hasFutures;

  // Set before the first task, if the user chose them.
  private @Nullable WorkStealing stealing;
  private boolean limitsWait;

  public OwnQueueDispatcher(Limits limits, ThreadFactory factory, Hooks hooks, Reporter reporter) {
    super(limits, factory, hooks, reporter);
  }

  /** Must come before the first worker and the first task. */
  public void enableStealing() {
    stealing = new WorkStealing(workers, ready);
  }

  /** Must come before the first task that has a group. */
  public <G extends Gate<?> & GroupSource> void addGroups(G gate) {
    waiting.add(gate);
    ready.setGroups(gate);
  }

  public @Nullable GroupSource groups() {
    return ready.groups();
  }

  /** Must come before the first task. */
  public void limitQueueWait(long nanos) {
    overload.limitQueueWait(nanos);
    limitsWait = true;
  }

  public OverloadControl overload() {
    return overload;
  }

  ReadyQueue readyQueue() {
    return ready;
  }

  TaskCount taskCount() {
    return count;
  }

  IdleWorkers idleWorkers() {
    return idle;
  }

  public Quiescence quiescence() {
    return quiescence;
  }

  public WaitingTasks waitingTasks() {
    return waiting;
  }

  @Override
  public TaskSource newTaskSource() {
    return new OwnQueueSource(this, gauge, spinner, stealing == null ? null : stealing.newReader());
  }

  // Coming in

  @Override
  public void expectFutures() {
    if (!hasFutures) {
      hasFutures = true;
    }
  }

  /** Call this before a plain {@code Runnable} is put in a {@link NumberedTask}. */
  public void expectCarriers() {
    view.expectCarriers();
  }

  /** Returns the task as a future of this pool, or null if it is anything else. */
  public @Nullable PoolTask<?> asOwn(Runnable task) {
    return hasFutures && task instanceof PoolTask<?> own && own.belongsTo(this) ? own : null;
  }

  @Override
  public boolean offer(Runnable task) {
    return (!limitsWait || overload.startsInTime(task)) && offerIfRoom(task);
  }

  /** Like {@link #offer(Runnable)}, however long the task would wait. */
  public boolean offerIfRoom(Runnable task) {
    return offerBehindBlocked(task)
        || (throttle.applies()
            && blockedSubmitters.size() == 0
            && throttle.waitUntil(() -> offerBehindBlocked(task)));
  }

  /** Leaves one free place for each submitter that is blocked. */
  private boolean offerBehindBlocked(Runnable task) {
    return noteAccepted(task, enqueue(task, workers.bound() - blockedSubmitters.size()) >= 0);
  }

  @Override
  boolean offerBlocking(Runnable task, long nanos) throws InterruptedException {
    return new BlockingOffer(this, task).await(nanos);
  }

  /** Does {@link #enter} and {@link #dispatch}, and returns what the first does. */
  long enqueue(Runnable task, long bound) {
    long departedBefore = count.departedAtLeast();
    long accepted = enter(task, bound);
    if (accepted > NOT_READY) {
      dispatch(task, accepted, departedBefore);
    }
    return accepted;
  }

  /**
   * Gives a task its place, in the ready queue or a gate, unless the pool would then hold more than
   * {@code bound}. If it is ready, {@link #dispatch} must follow.
   *
   * @return less than zero if the pool or the task's group is full, or the pool is shut down;
   *     {@link #NOT_READY}; or else how many tasks its queue has ever accepted, up to this one
   */
  public long enter(Runnable task, long bound) {
    if (workers.refusesCaller()) {
      return TaskQueue.CLOSED;
    }
    // Or the task could be left in the queue with nobody coming for it.
    if (workers.size() == 0) {
      StackGuard.check();
    } else if (mustWake()) {
      StackGuard.checkForAWake();
    }
    PoolTask<?> own = asOwn(task);
    long accepted = own == null ? append(task, null, bound) : own.enter(bound);
    if (accepted < 0) {
      refused(own, accepted);
    }
    return accepted;
  }

  private void refused(@Nullable PoolTask<?> own, long why) {
    if (own != null && !(own instanceof NumberedTask)) {
      own.leave();
    }
    // A reservation may have kept somebody out, or the pool from seeming empty.
    if (why == TaskQueue.CLOSED) {
      taskRemoved();
    } else if (stealing != null) {
      quiescence.check();
    }
  }

  /** Like {@link #enter}, for a task that a gate will hold. */
  long reserve(long bound) {
    return append(null, null, bound);
  }

  long append(@Nullable Runnable task, @Nullable PoolTask<?> own, long bound) {
    long position =
        stealing == null ? ready.append(task, own, bound) : stealing.append(task, own, bound);
    return position < 0 ? position : position + 1;
  }

  /**
   * Sees that a worker will come for a task that has just entered.
   *
   * @param departedBefore at most the number of tasks that had left by then
   * @throws java.util.concurrent.RejectedExecutionException having taken the task back, if there is
   *     no thread
   */
  public void dispatch(Runnable task, long accepted, long departedBefore) {
    // Pairs with the recheck in OwnQueueSource.sleep(). Read before the append, this could leave a
    // worker asleep beside the task. A paused pool wakes one when it resumes.
    if (mustWake()) {
      idle.wake(1);
    }
    try {
      // Pairs with WorkerSet.tryRetire(). The limits are read anew in case a resize missed the
      // task.
      if (workers.threadsAllowed() > 0 && needsThreadFor(accepted, departedBefore)) {
        startThreadsForBacklog();
      }
    } catch (Throwable failure) {
      if (withdrawIfNoThread(task, failure)) {
        throw noThread(failure);
      }
    }
  }

  /**
   * A slow task gets a sleeper of its own. A worker that is searching already may have lost its
   * core, or have an earlier task to take ({@code latency-sleep}, {@code ramp-up}).
   */
  private boolean mustWake() {
    return idle.wantsWake() && !ready.hidesTasks();
  }

  private boolean needsThreadFor(long accepted, long departedBefore) {
    if (stealing != null) {
      return workers.size() == 0 || isShortOfThreads(count.runnable());
    }
    // A later task that has left may hide this one, if it never asked for a thread or got none.
    return isShortOfThreads(accepted - departedBefore)
        && (workers.size() == 0
            || isShortOfThreads(
                ready.hasOptions() ? count.runnable() : accepted - count.departed()));
  }

  private boolean isShortOfThreads(long tasks) {
    return workers.threadsAllowed() > 0 && workers.size() < workers.limits().threadsFor(tasks);
  }

  /** Queues a timer that is due: full or not, and after shutdown too, until closed. */
  public void enqueueAccepted(Runnable task) {
    ready.normal().offer(task, NO_BOUND);
  }

  /**
   * Must follow what is made ready other than by a submission, unless a worker is about to look.
   */
  public void wakeForAccepted() {
    idle.wakeUnlessSearching(1);
  }

  /** Must follow {@link #wakeForAccepted}, outside any lock. */
  public void startThreadsForAccepted() {
    if (isShortOfThreads(NO_BOUND) && isShortOfThreads(count.runnable())) {
      startThreadsOrWarn();
    }
  }

  // Threads

  @Override
  void limitsChanged() {
    if (stealing != null) {
      try {
        stealing.recallCredit();
      } finally {
        // A reservation may have kept the pool from seeming empty.
        quiescence.check();
      }
    }
  }

  @Override
  void startThreadsForBacklog() throws StartFailure {
    // Until enough, and not just one: a submitter that stalled may find its own task already run.
    boolean started;
    do {
      started =
          !idleWorkersSuffice()
              && start(
                  null,
                  threads ->
                      threads
                          < overload.threadsWithAPermit(
                              workers.limits().threadsFor(count.runnable())));
    } while (started);
  }

  private boolean idleWorkersSuffice() {
    return throttle.applies()
        && workers.size() >= workers.limits().core()
        && throttle.waitUntil(() -> !isShortOfThreads(count.runnable()));
  }

  @Override
  public boolean needsMoreThan(int threads) {
    // Tasks in gates keep one thread, and with it the JVM.
    return threads
            < overload.threadsWithAPermit(Math.min(count.runnable(), workers.limits().ceiling()))
        || (threads == 0 && count.inGates() > 0);
  }

  @Override
  String whyNoThread() {
    if (isPaused()) {
      return ", and the pool is paused";
    }
    RateLimiter limit = overload.exhaustedLimit();
    if (limit != null) {
      return " with tasks that wait for the " + limit.describe();
    }
    return count.inGates() > 0 && activeCount() < workers.limits().ceiling()
        ? " with tasks that wait for a key"
            + (ready.groups() == null ? "" : ", their group")
            + " or a retry"
        : super.whyNoThread();
  }

  // Going out

  /** Offers the place of a task that was removed to whoever waits for it. */
  public void taskRemoved() {
    blockedSubmitters.signal();
    ready.sweepIfDue();
    quiescence.check();
    // Workers that wait for a permit would not learn that nothing is left.
    if (ready.hidesTasks() && ready.isClosed() && ready.isExhausted()) {
      idle.wakeUnlessSearching(1);
    }
  }

  @Override
  boolean withdraw(Runnable task) {
    PoolTask<?> own = asOwn(task);
    boolean withdrawn = own == null ? ready.normal().withdraw(task) : own.remove();
    if (withdrawn) {
      count.notAccepted();
      taskRemoved();
    }
    return withdrawn;
  }

  // Figures

  @Override
  public BlockingQueue<Runnable> queue() {
    return view;
  }

  @Override
  public void wrapOffers(UnaryOperator<Runnable> wrapper) {
    view.wrapOffers(wrapper);
  }

  @Override
  public boolean isQueued(Predicate<Runnable> wanted) {
    return waiting.scan(/* withAssigned= */ true).find(wanted) != null;
  }

  @Override
  public int capacity() {
    return workers.limits().capacity();
  }

  @Override
  public int activeCount() {
    return (int) assigned(workers.size());
  }

  /** Returns how many tasks are running, or have one of this many threads there for them. */
  long assigned(int threads) {
    long wanting = ready.hidesTasks() ? count.running() : count.runnable();
    return Math.max(0, Math.min(wanting, threads));
  }

  @Override
  public long acceptedCount() {
    return count.accepted();
  }

  @Override
  public long completedCount() {
    return count.completed() + helped.sum();
  }

  @Override
  public long countInGates() {
    return count.inGates();
  }

  /** Returns a number above that of every task accepted so far. */
  public long nextNumber() {
    return ready.normal().appended();
  }

  /** Whether any task is queued or running. */
  public boolean holdsTasks() {
    return count.held() > 0;
  }

  /** Whether it holds more tasks than its bound, as it may after {@link #enter} with none. */
  public boolean isOverBound() {
    return (stealing == null ? count.heldAtMost() : stealing.recallCredit()) > workers.bound();
  }

  /** A guess that reads no cache line which workers write for each task. */
  public boolean seemsBacklogged() {
    return ready.normal().seemsLong();
  }

  @Override
  void stampTasks(boolean stamp) {
    ready.stamp(stamp);
  }

  @Override
  public OwnQueueDispatcher requireOwnQueue(String feature) {
    return this;
  }

  // Pausing and closing

  @Override
  public boolean isPaused() {
    return ready.isPaused();
  }

  /** Keeps workers from taking tasks, until {@link #resume} or shutdown. */
  public void pause() {
    pauseForDrain();
    // A shutdown resumes after it has set the state, so one of the two undoes this.
    if (workers.isShutdown()) {
      resume();
    }
  }

  @Override
  public void pauseForDrain() {
    ready.setPaused(true);
  }

  @Override
  public void resume() {
    if (isPaused()) {
      ready.setPaused(false);
      idle.wakeUnlessSearching(1);
    }
  }

  /** Whether even a task that was accepted earlier can no longer become ready. */
  public boolean isClosed() {
    return ready.isClosed();
  }

  @Override
  public boolean isDrained() {
    return ready.isExhausted();
  }

  @Override
  void closeWhenFinished() {
    if (!workers.takesFollowUps() && ready.closeIfPlain()) {
      closeQueue();
    } else {
      quiescence.closeWhenEmpty();
    }
  }

  @Override
  void closeQueue() {
    ready.close();
    // The end of the queue is work that nobody can take, so a worker that leaves wakes others.
    idle.wakeUnlessSearching(1);
  }

  @Override
  List<Runnable> drainQueue() {
    List<Runnable> drained = new ArrayList<>();
    pauseForDrain();
    try {
      TaskScan scan = waiting.scan(/* withAssigned= */ true);
      for (Runnable task; (task = scan.removeNext(any -> true)) != null; ) {
        drained.add(Futures.handBack(task));
      }
    } finally {
      resume();
    }
    return drained;
  }
}
