package dev.bobbin.internal.mailboxes;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.dispatch.Gate;
import dev.bobbin.internal.dispatch.GroupSource;
import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.ReadyQueue;
import dev.bobbin.internal.dispatch.StartRate;
import dev.bobbin.internal.dispatch.Turn;
import dev.bobbin.internal.dispatch.WaitQueue;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.Spinner;
import dev.bobbin.internal.support.StackGuard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The gate of groups. A grouped task that has its key, if it needs one, waits here, and workers
 * take it from here when it is its group's turn.
 *
 * <p>One monitor guards all groups, as one order of turns spans them. It is taken after that of a
 * key, and no user code runs under it but for a group's {@code equals}.
 */
public final class Groups extends Gate<GroupedTask<?>> implements GroupSource {
  private static final int LARGEST_NAMED = 3;

  /** Some 30 µs in all. One alone gains nothing in the large rounds of {@code overload-groups}. */
  private static final int MOST_HEAD_STARTS = 8;

  private final GroupTable table;

  // Written under the monitor, by publish(). The first two have a bit for each priority.
  private volatile int withReadyTasks;
  private volatile int withTurnsToGive;
  private volatile long heldBack;

  private volatile long taken;

  /** A hint that some thread is at the monitor. */
  private volatile boolean isBusy;

  public Groups(OwnQueueDispatcher dispatcher, int runningLimit, int queuedLimit) {
    super(dispatcher);
    table = new GroupTable(runningLimit, queuedLimit);
  }

  /** Tells workers and the pool's count what has changed. Must end each change to a group. */
  private void publish(Group group) {
    long change = table.heldBack() - heldBack;
    if (change != 0) {
      countHeldBack(change);
      heldBack = table.heldBack();
    }
    publishTurns();
    table.forgetIfIdle(group);
    if (group.blocked != null) {
      group.blocked.signal();
    }
  }

  private void publishTurns() {
    int ready = 0;
    int turns = 0;
    for (int priority = 0; priority < ReadyQueue.PRIORITIES; priority++) {
      ready |= table.rotation(priority).groups() > 0 ? 1 << priority : 0;
      turns |= table.rotation(priority).isAtRest() ? 0 : 1 << priority;
    }
    if (turns != withTurnsToGive) {
      withTurnsToGive = turns;
    }
    if (ready != withReadyTasks) {
      withReadyTasks = ready;
    }
  }

  // Coming in

  @Override
  public long take(GroupedTask<?> task, long bound) {
    StackGuard.checkForAFewCalls();
    isBusy = true;
    try {
      return enter(task, bound);
    } finally {
      isBusy = false;
    }
  }

  private synchronized long enter(GroupedTask<?> task, long bound) {
    Group group = table.findOrAdd(task);
    long accepted = OwnQueueDispatcher.GROUP_FULL;
    try {
      accepted =
          hasRoom(task, group, /* isReady= */ true, bound) ? admitAsReady(task, bound) : accepted;
    } finally {
      if (accepted < 0) {
        table.forgetIfIdle(group);
      }
    }
    if (accepted < 0) {
      return accepted;
    }
    table.join(task, group);
    table.makeReady(task, /* isNew= */ true);
    publish(group);
    return group.heldBack == 0 ? accepted : OwnQueueDispatcher.NOT_READY;
  }

  /** Counts a task that will wait for its key. Returns false if its group is full. */
  synchronized boolean join(GroupedTask<?> task, long bound) {
    StackGuard.checkForAFewCalls();
    Group group = table.findOrAdd(task);
    boolean hasRoom = hasRoom(task, group, /* isReady= */ false, bound);
    if (hasRoom) {
      table.join(task, group);
    }
    table.forgetIfIdle(group);
    return hasRoom;
  }

  private boolean hasRoom(GroupedTask<?> task, Group group, boolean isReady, long bound) {
    boolean hasRoom =
        bound == OwnQueueDispatcher.NO_BOUND
            || ((group.blocked == null || group.blocked.callerIsFirst()) && fits(group, isReady));
    task.foundGroupFull = !hasRoom;
    return hasRoom;
  }

  /**
   * Tasks beyond the queued limit fit if they are as good as running: they are ready and under the
   * running limit, the pool has threads for them, and it is not paused. So the limits are exact
   * however slowly threads wake.
   */
  private boolean fits(Group group, boolean isReady) {
    long excess = group.waiting + 1L - table.queuedLimit;
    return excess <= 0
        || (excess <= Math.min(group.ready + (isReady ? 1 : 0), table.freePlaces(group))
            && excess <= spareThreads() + group.ready - group.heldBack
            && !mayStartNothing());
  }

  /** Takes a task of a group on from another gate. Returns false if the pool has been stopped. */
  synchronized boolean receive(GroupedTask<?> task) {
    if (dispatcher.isClosed()) {
      return false;
    }
    receiveAsReady(task);
    table.makeReady(task, /* isNew= */ false);

    publish(requireNonNull(task.group));
    return true;
  }

  // Starting

  @Override
  public boolean hasReady(int priority) {
    return (withReadyTasks & (1 << priority)) != 0;
  }

  @Override
  public @Nullable NumberedTask<?> poll(int priority, IntPredicate ungroupedWait) {
    if ((withTurnsToGive & (1 << priority)) == 0) {
      return null;
    }
    stepBackIfBusy();
    isBusy = true;
    try {
      return giveTurn(priority, ungroupedWait);
    } finally {
      isBusy = false;
    }
  }

  /**
   * Threads that meet at the monitor put each other to sleep, which doubles {@code
   * overload-groups}.
   */
  private void stepBackIfBusy() {
    for (int i = 0; i < MOST_HEAD_STARTS && isBusy; i++) {
      Spinner.giveHeadStart();
    }
  }

  private synchronized @Nullable NumberedTask<?> giveTurn(
      int priority, IntPredicate ungroupedWait) {
    if (mayStartNothing()) {
      return null;
    }
    if (!(table.rotation(priority).nextTurn(ungroupedWait, priority) instanceof GroupQueue queue)) {
      publishTurns();
      return null;
    }
    GroupedTask<?> task = queue.oldest();
    start(task);
    own(task);
    taken = taken + 1;
    return task;
  }

  private void start(GroupedTask<?> task) {
    table.dequeue(task);
    table.start(task);
    publish(requireNonNull(task.group));
  }

  /** A thread that waits for a task of its own task's group may run that in its own place. */
  @Override
  protected synchronized boolean claimToRun(NumberedTask<?> task) {
    if (!holds(task)) {
      return false;
    }
    GroupedTask<?> grouped = (GroupedTask<?>) task;
    boolean mayRun =
        table.freePlaces(requireNonNull(grouped.group)) > 0
            || blockersOf(grouped).contains(Thread.currentThread());
    if (mayRun) {
      start(grouped);
      takeOutReady(task);
    }
    return mayRun;
  }

  /** Counts a task that its submitter is about to run. Returns false if it may not. */
  synchronized boolean startOutside(GroupedTask<?> task) {
    StackGuard.check();
    Group group = table.findOrAdd(task);
    // A task that a stopped pool has handed back is for its user to run as they like.
    boolean mayRun = table.freePlaces(group) > 0 || dispatcher.isClosed();
    if (mayRun) {
      table.join(task, group);
      table.start(task);
    }
    publish(group);
    return mayRun;
  }

  synchronized List<Thread> blockersOf(GroupedTask<?> task) {
    Group group = task.group;
    List<GroupedTask<?>> running = new ArrayList<>();
    if (group != null && holds(task) && table.freePlaces(group) == 0) {
      group.runners.listInto(running);
    }
    List<Thread> threads =
        running.stream().flatMap(each -> Stream.ofNullable(each.owner())).toList();
    // A task that is between two owners is about to free its place, or to use it.
    return threads.size() == running.size() ? threads : List.of();
  }

  // Going out

  /** Takes a task that its owner has done with out of its group. It hands none over. */
  @Override
  public @Nullable NumberedTask<?> release(GroupedTask<?> task, @Nullable Turn turn) {
    quit(task, /* waitsAgain= */ false, turn);
    return null;
  }

  /** Frees a task's place. If it is to be retried, it goes on counting as waiting. */
  void quit(GroupedTask<?> task, boolean waitsAgain, @Nullable Turn turn) {
    boolean freedAnother;
    if (turn != null) {
      stepBackIfBusy();
    }
    synchronized (this) {
      Group group = task.group;
      if (group == null) {
        return;
      }
      int heldBefore = group.heldBack;
      table.quit(task);
      if (waitsAgain) {
        table.join(task, group);
      }
      freedAnother = group.heldBack < heldBefore;
      publish(group);
    }
    if (freedAnother && turn != null) {
      turn.noteRelease();
    } else if (freedAnother) {
      dispatcher.wakeForAccepted();
      dispatcher.startThreadsForAccepted();
    }
  }

  @Override
  protected synchronized boolean claim(NumberedTask<?> task) {
    boolean waits = holds(task);
    if (waits) {
      GroupedTask<?> grouped = (GroupedTask<?>) task;
      table.dequeue(grouped);
      publish(requireNonNull(grouped.group));
      takeOutReady(task);
    }
    return waits;
  }

  // Overflow

  @Override
  public boolean block(NumberedTask<?> task, WaitQueue.Use use) throws InterruptedException {
    StackGuard.check();
    WaitQueue spare = new WaitQueue();
    Group group;
    WaitQueue blocked;
    synchronized (this) {
      group = table.findOrAdd((GroupedTask<?>) task);
      blocked = group.blocked == null ? spare : group.blocked;
      group.blocked = blocked;
      group.blockedSubmitters++;
    }
    try {
      return use.with(blocked);
    } finally {
      synchronized (this) {
        if (--group.blockedSubmitters == 0) {
          group.blocked = null;
          table.forgetIfIdle(group);
        }
      }
    }
  }

  @Override
  public synchronized @Nullable NumberedTask<?> oldestBeside(NumberedTask<?> task) {
    Group group = table.find((GroupedTask<?>) task);
    for (int priority = ReadyQueue.LOW; group != null && priority >= ReadyQueue.HIGH; priority--) {
      GroupQueue queue = group.queues[priority];
      NumberedTask<?> oldest = queue == null ? null : queue.oldestDroppable();
      if (oldest != null) {
        return oldest;
      }
    }
    return null;
  }

  @Override
  public String describeFull(NumberedTask<?> task) {
    return "its "
        + ((GroupedTask<?>) task).describeGroup()
        + " is full, at its limits of "
        + table.runningLimit
        + " running and "
        + table.queuedLimit
        + " waiting tasks";
  }

  @Override
  public synchronized Contention contentionFor(@Nullable NumberedTask<?> task, int priority) {
    Group group = task == null ? null : table.find((GroupedTask<?>) task);
    long higher = 0;
    long all = 0;
    for (int each = 0; each < ReadyQueue.PRIORITIES; each++) {
      higher += each < priority ? table.readyAt(each) : 0;
      all += table.readyAt(each);
    }
    return new Contention(
        higher,
        all - heldBack,
        all,
        table.rotation(priority).groups(),
        group == null ? 0 : group.readyAt(priority));
  }

  @Override
  public synchronized long expectedWait(
      NumberedTask<?> task, long now, long limitNanos, boolean threadsAreBusy) {
    Group group = table.find((GroupedTask<?>) task);
    if (group == null || !waitsAtItsOwnRate(group, threadsAreBusy)) {
      return 0;
    }
    if (group.startRate == null) {
      group.startRate = new StartRate(limitNanos);
    }
    long ahead = group.waiting;
    for (int lower = task.priority() + 1; lower < ReadyQueue.PRIORITIES; lower++) {
      ahead -= group.readyAt(lower);
    }
    int threads = Math.min(table.runningLimit, dispatcher.workers().limits().ceiling());
    group.startRate.sample(now, group.started, group.lulls, threads);
    return group.startRate.expectedWait(ahead);
  }

  /** If it waits for a permit, or has nothing ready, its past starts say nothing of its next. */
  private boolean waitsAtItsOwnRate(Group group, boolean threadsAreBusy) {
    int free = table.freePlaces(group);
    return free == 0
        || (threadsAreBusy ? group.ready > 0 : group.ready >= free && !mayStartNothing());
  }

  // Looking in

  @Override
  protected synchronized void listInto(List<NumberedTask<?>> sink) {
    table.listReady(sink);
  }

  /** It goes by the order in which tasks became ready, and tests only the first of each kind. */
  @Override
  protected synchronized @Nullable NumberedTask<?> oldest(
      int priority, long limit, Predicate<Runnable> wanted) {
    NumberedTask<?> droppable = ifWanted(table.allReady(priority, true).oldest(), wanted);
    NumberedTask<?> other = ifWanted(table.allReady(priority, false).oldest(), wanted);
    return droppable == null || (other != null && other.number() < droppable.number())
        ? other
        : droppable;
  }

  private static @Nullable NumberedTask<?> ifWanted(
      @Nullable NumberedTask<?> task, Predicate<Runnable> wanted) {
    return task != null && wanted.test(task) ? task : null;
  }

  @Override
  public long taken() {
    return taken;
  }

  @Override
  public long heldBack() {
    return heldBack;
  }

  @Override
  public String describeLargest() {
    List<Map.Entry<Object, Integer>> largest = new ArrayList<>();
    synchronized (this) {
      table.forEach(group -> {
        if (group.waiting > (largest.size() < LARGEST_NAMED ? 0 : largest.getLast().getValue())) {
          largest.add(Map.entry(group.key, group.waiting));
          largest.sort(Map.Entry.<Object, Integer>comparingByValue().reversed());
          largest.subList(Math.min(LARGEST_NAMED, largest.size()), largest.size()).clear();
        }
      });
    }
    return largest.stream()
        .map(
            group -> Reporter.quote(String.valueOf(group.getKey())) + " (" + group.getValue() + ")")
        .collect(Collectors.joining(", "));
  }
}
