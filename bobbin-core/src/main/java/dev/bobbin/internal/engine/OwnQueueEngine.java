package dev.bobbin.internal.engine;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.Deadline;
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
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Joins the parts of a pool on Bobbin's own queue. A task comes in through the {@link Intake}. */
public final class OwnQueueEngine extends Engine {
  /** More places than any pool has, and few enough to add a count of tasks to. */
  public static final long NO_BOUND = Long.MAX_VALUE / 2;

  public final NotReady notReady = new NotReady();

  final Lanes lanes = new Lanes();
  final Ledger ledger = new Ledger(lanes, notReady);
  final IdleWorkers idle = new IdleWorkers();
  final Pace pace = new Pace(ledger, notReady);
  final Spinner spinner = new Spinner(lanes.normal::appended);

  public final IdleWatch idleWatch = new IdleWatch(ledger);
  public final LateClose lateClose = new LateClose(this);
  public final Moves moves = new Moves(this);
  public final Intake intake = new Intake(this);

  private final GrowthThrottle throttle = new GrowthThrottle(crew, lanes, ledger, idle);
  private final TaskQueue tasks = lanes.normal;
  private final QueueView view = new QueueView(this);
  private volatile boolean evicts = true;

  public OwnQueueEngine(Limits limits, ThreadFactory factory, Hooks hooks, Reporter reporter) {
    super(limits, factory, hooks, reporter);
  }

  @Override
  public boolean offer(Runnable task) {
    return intake.offer(task)
        || (throttle.applies()
            && turnstile.blocked() == 0
            && throttle.waitUntil(() -> intake.offer(task)));
  }

  @Override
  boolean offerFromTurnstile(Runnable task, Deadline deadline) throws InterruptedException {
    return intake.offerFromTurnstile(task, deadline);
  }

  /** Queues a task that was accepted earlier: full or not, and after shutdown too, until closed. */
  public void enqueueAccepted(Runnable task) {
    tasks.offer(task, NO_BOUND);
  }

  /** Must follow what is queued from outside admission, unless a worker is about to look. */
  public void wakeForAccepted() {
    idle.wakeUnlessSearching(1);
  }

  /** Must follow each batch of {@link #enqueueAccepted}. */
  public void startThreadsForAccepted() {
    if (intake.isShortOfThreads(NO_BOUND) && intake.isShortOfThreads(ledger.runnable())) {
      serveBacklog();
    }
  }

  /** Must come before the first {@link Routed} task is offered. */
  public void openSideLanes() {
    if (!lanes.hasSides()) {
      lanes.openSides();
    }
  }

  @Override
  public void encloseOffers(UnaryOperator<Runnable> enclose) {
    view.enclose = enclose;
  }

  /** Keeps overflow policies from dropping queued tasks. Call this before the first task. */
  public void neverEvict() {
    evicts = false;
  }

  /** A guess that reads no line which workers write for each task. */
  public boolean seemsBacklogged() {
    return tasks.seemsLong();
  }

  /** Whether any task is queued or running. */
  public boolean holdsTasks() {
    return ledger.held() > 0;
  }

  /** A plain pool never looks at the task: see Chunk.slots. */
  @Nullable Routed asRouted(Object task) {
    return lanes.hasSides() && task instanceof Routed routed && routed.belongsTo(this)
        ? routed
        : null;
  }

  /** Returns whether a task in a lane may start. If not, it tries to move it aside. */
  boolean isReadyOrStepsAside(Object task) {
    Routed routed = asRouted(task);
    return routed == null || routed.isReadyOrStepsAside();
  }

  @Override
  void startThreadsForBacklog() throws StartFailure {
    // Until enough, and not just one: a submitter that stalled may find its own task already run.
    boolean started;
    do {
      started =
          !idleWorkersSuffice()
              && start(null, threads -> threads < crew.limits().threadsFor(ledger.runnable()));
    } while (started);
  }

  private boolean idleWorkersSuffice() {
    return throttle.applies()
        && crew.size() >= crew.limits().core()
        && throttle.waitUntil(() -> !intake.isShortOfThreads(ledger.runnable()));
  }

  @Override
  String whyNoThread() {
    if (isPaused()) {
      return ", and the pool is paused";
    }
    // With no capacity, such a task is refused and so never counted.
    boolean mayLackPlaceToWait = notReady.count() > 0 || (lanes.hasSides() && capacity() == 0);
    return mayLackPlaceToWait && activeCount() < crew.limits().ceiling()
        ? " for tasks that wait for a key or a retry"
        : super.whyNoThread();
  }

  @Override
  public Feed openFeed() {
    return new OwnQueueFeed(this);
  }

  @Override
  public boolean needsMoreThan(int threads) {
    // Tasks that are not ready keep one thread, and with it the JVM.
    return threads < Math.min(ledger.runnable(), crew.limits().ceiling())
        || (threads == 0 && notReady.count() > 0);
  }

  @Override
  public boolean isDrained() {
    return lanes.isExhausted();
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
    return (int) served(crew.size());
  }

  /** Returns how many tasks are running, or have one of this many threads there for them. */
  long served(int threads) {
    long wanting = lanes.isPaused() ? lanes.taken() - ledger.completed() : ledger.runnable();
    return Math.max(0, Math.min(wanting, threads));
  }

  @Override
  public long acceptedCount() {
    return ledger.accepted();
  }

  @Override
  void stampTasks(boolean stamp) {
    lanes.stampWith(stamp ? System::nanoTime : null);
  }

  @Override
  public long completedCount() {
    return ledger.completed() + counts.helped.get();
  }

  @Override
  public OwnQueueEngine requireOwnQueue(String feature) {
    return this;
  }

  /** Whether even a task that was accepted earlier can no longer be queued. */
  public boolean isClosed() {
    return lanes.isClosed();
  }

  public boolean isPaused() {
    return lanes.isPaused();
  }

  /** Keeps workers from taking tasks, until {@link #resume} or shutdown. */
  public void pause() {
    holdBack();
    // A shutdown resumes after it has set the state, so one of the two undoes this.
    if (crew.isShutdown()) {
      resume();
    }
  }

  @Override
  public void holdBack() {
    lanes.setPaused(true);
  }

  @Override
  public void resume() {
    if (lanes.isPaused()) {
      lanes.setPaused(false);
      idle.wakeUnlessSearching(1);
    }
  }

  @Override
  void closeWhenFinished() {
    if (lanes.hasSides() || crew.takesFollowUps()) {
      lateClose.request();
    } else {
      closeQueue();
    }
  }

  /** Call this after a task has left, unless a worker goes straight on to another. */
  void mayBeEmpty() {
    idleWatch.signal();
    lateClose.closeIfEmpty();
  }

  @Override
  void closeQueue() {
    lateClose.cancel();
    lanes.close();
    // The end of the queue is work that nobody can take, so a worker that leaves wakes others.
    idle.wakeUnlessSearching(1);
  }

  @Override
  List<Runnable> drainQueue() {
    List<Runnable> drained = new ArrayList<>();
    holdBack();
    try {
      Search search = Search.ofAll(this);
      for (Runnable task; (task = search.removeNext()) != null; ) {
        drained.add(Futures.handBack(task));
      }
    } finally {
      resume();
    }
    return drained;
  }

  @Override
  public boolean isQueued(Predicate<Runnable> wanted) {
    return Search.ofAll(this).find(wanted) != null;
  }

  /** Removes and returns the first queued task that is wanted, even if a worker is there for it. */
  public @Nullable Runnable takeOut(Predicate<Runnable> wanted) {
    return Search.ofAll(this).remove(wanted);
  }

  @Override
  boolean withdraw(Runnable task) {
    Routed routed = asRouted(task);
    boolean withdrawn = routed == null ? moves.withdraw(task, Lane.NORMAL) : routed.withdraw();
    if (withdrawn) {
      ledger.countNotAccepted(1);
    }
    return withdrawn;
  }

  @Override
  boolean offerInPlaceOfOldest(Runnable task, boolean spareStages) {
    return evicts ? Eviction.offer(this, task, spareStages) : offer(task);
  }

  /** Removes a task that a {@link Search} found. */
  boolean remove(Runnable task, Place found) {
    Routed routed = asRouted(task);
    return routed == null ? moves.removeAt(found) : routed.takeOut(found);
  }
}
