package dev.bobbin.internal.mailboxes;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.TaskList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of one key. The holder is ready, running or backing off, and the list has those that
 * wait behind it. The monitor of its {@link MailboxTable} guards it.
 */
final class Mailbox extends TaskList {
  final Object key;
  final int hash;
  @Nullable Mailbox nextInBucket;
  @Nullable KeyedTask<?> holder;
  boolean halted;

  Mailbox(Object key, int hash) {
    this.key = key;
    this.hash = hash;
  }

  boolean isFor(Object other, int otherHash) {
    return hash == otherHash && (key == other || other.equals(key));
  }

  /** Whether nothing would be lost by forgetting it. */
  boolean isIdle() {
    return holder == null && !halted;
  }

  /** Counts the tasks that have not ended. */
  int count() {
    return size() + (holder == null || holder.isDone() ? 0 : 1);
  }

  /** Makes the first waiting task the holder, and returns it. Null if there is none. */
  @Nullable KeyedTask<?> passKeyOn() {
    KeyedTask<?> next = (KeyedTask<?>) first();
    if (next != null) {
      remove(next);
    }
    holder = next;
    return next;
  }

  /** Like {@link #forEachAfter}, with the holder. */
  void forEachTaskAfter(long number, Consumer<NumberedTask<?>> action) {
    if (holder != null && holder.number() > number) {
      action.accept(holder);
    }
    forEachAfter(number, action);
  }
}
