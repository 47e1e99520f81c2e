package dev.bobbin.internal.mailboxes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.bobbin.internal.dispatch.Gate;
import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.TaskList;
import dev.bobbin.internal.dispatch.Turn;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.StackGuard;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The gate of keys. The first task of a key goes to the ready queue and holds the key. Later ones
 * wait in the key's {@link Mailbox}, until the owner of the holder passes the key on.
 *
 * <p>Keys are spread over {@link MailboxTable}s, each under its own monitor. No user code runs
 * under one, but for a key's {@code equals} and {@code toString}.
 */
@SuppressWarnings("ReferenceEquality")
public final class Mailboxes extends Gate<KeyedTask<?>> {
  private final MailboxTable[] tables = new MailboxTable[KeyHash.STRIPES];
  private final Map<Search, OldestWaiting> searches = new ConcurrentHashMap<>();

  private record Search(int priority, Predicate<Runnable> wanted) {}

  Mailboxes(OwnQueueDispatcher dispatcher) {
    super(dispatcher);
    Arrays.setAll(tables, _ -> new MailboxTable());
  }

  // The gate's contract

  @Override
  public long take(KeyedTask<?> task, long bound) {
    Object key = requireNonNull(task.key);
    int hash = KeyHash.of(key);
    MailboxTable table = tableOf(hash);
    synchronized (table) {
      if (!task.isOutside() || task.isDone()) {
        return OwnQueueDispatcher.NOT_READY;
      }
      Mailbox mailbox = open(table.findOrAdd(key, hash), task);
      task.mailbox = mailbox;
      boolean isHeld = mailbox.isHeld();
      long accepted = TaskQueue.FULL;
      // Once the task has its place, a call could overflow the stack and lose it.
      try {
        if (!isHeld) {
          accepted = task.enterReadyQueue(bound);
        } else {
          accepted =
              task.joinGroup(bound) ? admit(task, mailbox, bound) : OwnQueueDispatcher.GROUP_FULL;
        }
      } finally {
        if (accepted < 0) {
          task.mailbox = null;
          table.forgetIfIdle(mailbox);
          task.quitGroup();
        }
      }
      if (accepted >= 0 && !isHeld) {
        mailbox.holder = task;
      } else if (accepted >= 0) {
        table.newestWaiting = task.number();
      }
      return accepted;
    }
  }

  /** Takes a task that its owner has done with out of its mailbox, and passes the key on. */
  @Override
  public @Nullable NumberedTask<?> release(KeyedTask<?> task, @Nullable Turn turn) {
    NumberedTask<?> next = turn == null ? null : nextInBatch(task, turn);
    return next == null ? releaseInMailbox(task, turn) : next;
  }

  /** Does the whole of {@link #release} if the worker may go on with its batch, or else nothing. */
  private @Nullable NumberedTask<?> nextInBatch(KeyedTask<?> task, Turn turn) {
    TaskList batch = turn.batch;
    if (batch == null) {
      return null;
    }
    synchronized (batch) {
      NumberedTask<?> next = batch.first();
      if (batch.holder != task || next == null || !holds(next) || !turn.allows(next)) {
        turn.batch = null;
        return null;
      }
      task.leaveMailbox();
      handOver(next, turn);
      return batch.advance();
    }
  }

  private @Nullable NumberedTask<?> releaseInMailbox(KeyedTask<?> task, @Nullable Turn turn) {
    Mailbox mailbox = requireNonNull(task.mailbox);
    MailboxTable table = tableOf(mailbox.hash);
    boolean madeReady;
    synchronized (table) {
      NumberedTask<?> next = null;
      if (mailbox.recallBatch().holder == task) {
        next = mailbox.advance();
      } else {
        mailbox.remove(task);
      }
      task.leaveMailbox();
      table.taskLeft(mailbox);
      // One that has been claimed meanwhile is for its owner to release.
      if (next == null || !holds(next)) {
        return null;
      }
      if (turn != null && turn.allows(next)) {
        handOver(next, turn);
        // Those who wait for a key's count to fall must hear of each task that leaves.
        if (mailbox.size() > 1 && !table.hasWaiters()) {
          mailbox.lendBatch(turn);
        }
        return next;
      }
      madeReady = moveToReadyQueue(next, turn);
    }
    if (madeReady && turn == null) {
      dispatcher.wakeForAccepted();
      dispatcher.startThreadsForAccepted();
    }
    return null;
  }

  /** It stays in its mailbox until it is released, so that no later task can start before that. */
  @Override
  protected boolean claim(NumberedTask<?> task) {
    synchronized (tableOf((KeyedTask<?>) task)) {
      boolean waits = isWaiting(task);
      if (waits) {
        takeOut(task);
      }
      return waits;
    }
  }

  @Override
  protected void listInto(List<NumberedTask<?>> sink) {
    listAfter(NumberedTask.BEFORE_ALL, sink);
  }

  /** Lists the waiting tasks whose numbers are above this one. */
  private void listAfter(long number, List<NumberedTask<?>> sink) {
    Consumer<NumberedTask<?>> addIfWaiting =
        task -> {
          if (holds(task)) {
            sink.add(task);
          }
        };
    for (MailboxTable table : tables) {
      synchronized (table) {
        if (table.newestWaiting > number) {
          table.forEach(mailbox -> mailbox.recallBatch().forEachTaskAfter(number, addIfWaiting));
        }
      }
    }
  }

  @Override
  protected @Nullable NumberedTask<?> oldest(int priority, long limit, Predicate<Runnable> wanted) {
    return searches
        .computeIfAbsent(new Search(priority, wanted), _ -> new OldestWaiting())
        .find(
            limit,
            dispatcher.nextNumber(),
            this::listAfter,
            task -> task.priority() == priority && isWaiting(task) && wanted.test(task));
  }

  private boolean isWaiting(NumberedTask<?> task) {
    synchronized (tableOf((KeyedTask<?>) task)) {
      return mailboxOf((KeyedTask<?>) task) != null && holds(task);
    }
  }

  // One task

  /**
   * Gives a task that is outside the pool its key, for the caller to run it.
   *
   * @return false if it is in the pool, and holds its key already
   * @throws java.util.concurrent.RejectedExecutionException if the key has earlier tasks, or is
   *     halted
   */
  boolean acquireFromOutside(KeyedTask<?> task) {
    StackGuard.checkForAFewCalls();
    MailboxTable table = tableOf(task);
    synchronized (table) {
      Mailbox mailbox = mailboxOf(task);
      if (mailbox == null) {
        mailbox = open(mailboxOfKey(task, table), task);
      }
      if (mailbox.holder != null && mailbox.holder != task) {
        throw task.refusal("has earlier tasks, so its caller may not run it. Raise queueCapacity.");
      }
      boolean wasFree = mailbox.holder == null;
      if (wasFree) {
        mailbox.holder = task;
        task.mailbox = mailbox;
        own(task);
      }
      return wasFree;
    }
  }

  NumberedTask<?> holderBefore(KeyedTask<?> task) {
    synchronized (tableOf(task)) {
      Mailbox mailbox = mailboxOf(task);
      return mailbox == null || mailbox.holder == null ? task : mailbox.holder;
    }
  }

  /** Has the task's key refuse new tasks, and cancels those behind it. */
  void halt(KeyedTask<?> task) {
    List<NumberedTask<?>> behind = new ArrayList<>();
    MailboxTable table = tableOf(task);
    synchronized (table) {
      // Not for shutdownNow, which hands the whole mailbox back.
      if (!task.mayHalt || dispatcher.isClosed()) {
        return;
      }
      Mailbox mailbox = requireNonNullElseGet(mailboxOf(task), () -> mailboxOfKey(task, table));
      mailbox.halted = true;
      mailbox.forEachAfter(
          mailbox.holder == task ? NumberedTask.BEFORE_ALL : task.number(), behind::add);
      behind.removeIf(later -> !holds(later));
      task.mayHalt = false;
      dispatcher.quiescence().beginEnding();
      // All in this one step, as the key may be passed on at any moment.
      for (int i = 0; i < behind.size(); i++) {
        KeyedTask<?> later = (KeyedTask<?>) behind.get(i);
        takeOut(later);
        mailbox.remove(later);
        later.mayHalt = false;
      }
      table.taskLeft(mailbox);
    }
    try {
      for (int i = 0; i < behind.size(); i++) {
        KeyedTask<?> later = (KeyedTask<?>) behind.get(i);
        later.quitGroup();
        synchronized (table) {
          later.leaveMailbox();
        }
        later.cancel(false);
      }
    } finally {
      dispatcher.quiescence().finishEnding();
      dispatcher.taskRemoved();
    }
  }

  /** A task that ends while it runs stays in its mailbox, but no longer counts. */
  void endedWhileRunning(KeyedTask<?> task) {
    MailboxTable table = tableOf(task);
    synchronized (table) {
      table.wakeWaiters();
    }
  }

  // One key

  /** Counts the key's tasks that have not ended. */
  public int count(Object key) {
    return with(key, (table, mailbox) -> mailbox.count(), 0);
  }

  /** Returns false if the time ran out first. */
  public boolean awaitFewerThan(Object key, int tasks, long nanos) throws InterruptedException {
    return tableOf(KeyHash.of(key)).awaitUntil(() -> count(key) < tasks, Deadline.after(nanos));
  }

  /** Cancels the key's tasks, and interrupts the one that runs. Returns how many there were. */
  public int cancel(Object key) {
    Deque<NumberedTask<?>> lastFirst = new ArrayDeque<>();
    with(
        key,
        (table, mailbox) -> {
          mailbox.forEachTaskAfter(NumberedTask.BEFORE_ALL, lastFirst::push);
          return true;
        },
        false);
    // In the other order, each cancel would let the next task start.
    return (int) lastFirst.stream().filter(task -> task.cancel(true)).count();
  }

  public boolean isHalted(Object key) {
    return with(key, (table, mailbox) -> mailbox.halted, false);
  }

  public void resume(Object key) {
    with(
        key,
        (table, mailbox) -> {
          mailbox.halted = false;
          table.forgetIfIdle(mailbox);
          return true;
        },
        false);
  }

  /** Applies an action to a key's mailbox, under its lock. */
  private <R> R with(Object key, BiFunction<MailboxTable, Mailbox, R> action, R ifNone) {
    int hash = KeyHash.of(key);
    MailboxTable table = tableOf(hash);
    synchronized (table) {
      Mailbox mailbox = table.find(key, hash);
      return mailbox == null ? ifNone : action.apply(table, mailbox.recallBatch());
    }
  }

  private static Mailbox open(Mailbox mailbox, KeyedTask<?> task) {
    if (mailbox.halted) {
      throw task.refusal(
          "is halted, as one of its tasks did not succeed. Resume the key to go on.");
    }
    return mailbox;
  }

  /** Under the lock: returns the mailbox that a task is in, with no batch out; or null. */
  private static @Nullable Mailbox mailboxOf(KeyedTask<?> task) {
    Mailbox mailbox = task.mailbox;
    if (mailbox == null) {
      return null;
    }
    mailbox.recallBatch();
    // It may have left the batch meanwhile.
    return task.mailbox;
  }

  private static Mailbox mailboxOfKey(KeyedTask<?> task, MailboxTable table) {
    return table.findOrAdd(requireNonNull(task.key), hashOf(task)).recallBatch();
  }

  /** Needs no lock. The mailbox has the hash that the key had, even if that has changed since. */
  private static int hashOf(KeyedTask<?> task) {
    Mailbox mailbox = task.mailbox;
    return mailbox == null ? KeyHash.of(requireNonNull(task.key)) : mailbox.hash;
  }

  private MailboxTable tableOf(KeyedTask<?> task) {
    return tableOf(hashOf(task));
  }

  private MailboxTable tableOf(int hash) {
    return tables[KeyHash.stripe(hash)];
  }
}
