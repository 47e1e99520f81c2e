package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.queue.Chunk;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.workers.TaskObserver;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task with options. It may have to wait in a {@link Gate}, and then keeps its place in the order
 * by its number. Its {@code location} says where it is:
 *
 * <pre>
 *   null --enter--&gt; Chunk (ready) ----------------------&gt; Thread --leave--&gt; null
 *     |                                                    ^ ^ |
 *     '---enter---&gt; Gate --release--&gt; ReadyQueue (ready) --' | |
 *                    ^ '----release, within a turn-----------' |
 *                    '-----------------leave, to be retried----'
 * </pre>
 *
 * <p>A retry with no back-off goes from its thread straight to the ready queue. A task with a group
 * goes to the gate of groups in place of the ready queue, and workers take it from there.
 *
 * <p>One rule decides every race: the thread that takes the task from where it waits owns it, and
 * must call {@link #leave}. That is a worker, or a thread that removes, cancels or helps with it.
 * Only the owner runs it. The location leaves a gate or the ready queue's heap under their lock, so
 * a thread that reads a stale one finds out when it takes that lock.
 */
public abstract class NumberedTask<T extends @Nullable Object> extends PoolTask<T> {
  /** The number of a task that has no place in the pool. */
  public static final long NONE = Long.MAX_VALUE;

  /** Below the number of every task. */
  public static final long BEFORE_ALL = -1;

  // Its links in a TaskList or a TaskHeap, which so need no memory of their own.
  @Nullable NumberedTask<?> previous;
  @Nullable NumberedTask<?> next;
  @Nullable NumberedTask<?> child;

  /** How many tasks the pool had accepted before it. */
  long number = NONE;

  /** When its wait began, if a monitor wants to know and it has no slot to say so. */
  long waitingSince;

  private final byte priority;

  protected NumberedTask(PoolScope scope, Object body, @Nullable Object result, int priority) {
    super(scope, body, result);
    this.priority = (byte) priority;
    scope.dispatcher().readyQueue().enable(priority);
  }

  public final long number() {
    return number;
  }

  @Override
  public final int priority() {
    return priority;
  }

  /** Whether it is neither in the pool nor being run. */
  public final boolean isOutside() {
    return location == null;
  }

  @Override
  public final boolean isQueued() {
    Object now = location;
    return now != null && !(now instanceof Thread);
  }

  /** Returns the thread that owns it, or null. */
  public final @Nullable Thread owner() {
    return location instanceof Thread owner ? owner : null;
  }

  /** Returns the task that must end before this one can: itself, or the holder of its key. */
  protected NumberedTask<?> blocker() {
    return this;
  }

  /** Whether it cannot start until the task that the calling thread runs has ended. */
  public final boolean waitsForCaller() {
    return Thread.currentThread().equals(blocker().owner());
  }

  public boolean isGrouped() {
    return false;
  }

  /** For its submitter: whether its last try to enter failed because its group was full. */
  protected boolean foundGroupFull() {
    return false;
  }

  /** Returns the threads whose tasks keep its group at the running limit, if it waits for that. */
  protected List<Thread> groupBlockers() {
    return List.of();
  }

  /** Says why it waits for its {@link #blocker}. */
  protected abstract String describeKey();

  // Coming in

  @Override
  protected long enter(long bound) {
    return isOutside() && !isDone() ? enterReadyQueue(bound) : OwnQueueDispatcher.NOT_READY;
  }

  /** Like {@link #enter}, for a task that has its key or needs none. */
  public long enterReadyQueue(long bound) {
    long accepted = TaskQueue.FULL;
    try {
      accepted = pool().dispatcher().append(this, this, bound);
      return accepted;
    } finally {
      if (accepted < 0) {
        location = null;
        number = NONE;
      }
    }
  }

  /**
   * Takes it on from the gate that it has waited in. Returns false if the pool has been stopped.
   */
  protected boolean moveOn() {
    return pool().dispatcher().readyQueue().addReleased(this);
  }

  @Override
  public final void locate(Chunk chunk, int index, long position) {
    if (priority == ReadyQueue.NORMAL) {
      number = position;
    }
    super.locate(chunk, index, position);
  }

  // Ownership

  /** Call this having taken it from where it waited. */
  final void own() {
    location = Thread.currentThread();
  }

  @Override
  final boolean claimIfReady() {
    if (location instanceof ReadyQueue ready) {
      return ready.removeReleased(this);
    }
    if (location instanceof Gate<?> gate) {
      return gate.claimToRun(this);
    }
    long since = super.queuedAt();
    boolean claimed = super.claimIfReady();
    if (claimed) {
      waitingSince = since;
      own();
    }
    return claimed;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public final boolean claim() {
    // It may move on from one gate to the next, or to the ready queue, before that lock is taken.
    Object where;
    do {
      where = location;
      if (where instanceof Gate<?> gate ? gate.claim(this) : claimIfReady()) {
        return true;
      }
    } while (location != where && isQueued());
    return false;
  }

  @Override
  final long queuedAt() {
    return number == NONE
        ? TaskObserver.UNKNOWN
        : pool().dispatcher().readyQueue().waitStart(waitingSince);
  }

  /**
   * Makes the caller the owner, so that it may run the task.
   *
   * @return false if another thread owns it, or it is not ready
   * @throws java.util.concurrent.RejectedExecutionException if earlier tasks of its key have not
   *     ended
   */
  public boolean acquire() {
    if (isOutside()) {
      own();
      return true;
    }
    return acquireIfReady();
  }

  protected final boolean acquireIfReady() {
    boolean claimed = claimIfReady();
    if (claimed) {
      pool().dispatcher().taskRemoved();
    }
    return claimed;
  }

  @Override
  public final void run() {
    if (location == Thread.currentThread()) {
      attempt();
    } else if (acquireToRun()) {
      try {
        attempt();
      } finally {
        leave();
      }
    }
  }

  /** Like {@link #acquire}, for a caller of {@code run} that is not the pool. */
  protected boolean acquireToRun() {
    return acquire();
  }

  /** Runs the body once. */
  protected void attempt() {
    runBody(/* again= */ false);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // With no turn, there is no next task.
  public final void leave() {
    leave(null);
  }

  /**
   * Gives up the task, and releases whatever waited for it.
   *
   * @param turn that of the calling worker if it will look for a task next, and else null
   * @return a task that the turn allowed, and that the caller now owns; or null
   */
  protected @Nullable NumberedTask<?> leave(@Nullable Turn turn) {
    number = NONE;
    location = null;
    return null;
  }
}
