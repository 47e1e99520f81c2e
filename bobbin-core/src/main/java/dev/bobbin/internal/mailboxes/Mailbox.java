package dev.bobbin.internal.mailboxes;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.TaskList;
import dev.bobbin.internal.dispatch.Turn;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of one key. The holder is ready, running or backing off, and the list has those that
 * wait behind it. The monitor of its {@link MailboxTable} guards it.
 *
 * <p>A worker may take them all as a <em>batch</em>, which has a monitor of its own. It then shares
 * no cache line with the key's submitters ({@code control-keys-few}). Anything but adding a task
 * must first {@link #recallBatch}, and so sees the key's tasks in one list.
 */
sealed class Mailbox extends TaskList permits Group {
  final Object key;
  final int hash;
  @Nullable Mailbox nextInBucket;
  private @Nullable TaskList batch;
  boolean halted;

  Mailbox(Object key, int hash) {
    this.key = key;
    this.hash = hash;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isFor(Object other, int otherHash) {
    return hash == otherHash && (key == other || other.equals(key));
  }

  boolean isHeld() {
    return holder != null || batch != null;
  }

  /** Whether nothing would be lost by forgetting it. */
  boolean isIdle() {
    return !isHeld() && !halted;
  }

  /** Counts the tasks that have not ended. */
  int count() {
    return size() + (holder == null || holder.isDone() ? 0 : 1);
  }

  /** Moves the holder and all behind it to a batch, for the worker whose turn it is. */
  void lendBatch(Turn turn) {
    TaskList lent;
    try {
      lent = new TaskList();
    } catch (OutOfMemoryError heapFull) {
      // The worker can come back here for each task.
      return;
    }
    lent.prepend(this);
    batch = lent;
    turn.batch = lent;
  }

  /** Takes back what is left of the batch, if there is one. Returns this mailbox. */
  Mailbox recallBatch() {
    TaskList lent = batch;
    if (lent != null) {
      synchronized (lent) {
        prepend(lent);
        batch = null;
      }
    }
    return this;
  }

  /** Like {@link #forEachAfter}, with the holder. */
  void forEachTaskAfter(long number, Consumer<NumberedTask<?>> action) {
    if (holder != null && holder.number() > number) {
      action.accept(holder);
    }
    forEachAfter(number, action);
  }
}
