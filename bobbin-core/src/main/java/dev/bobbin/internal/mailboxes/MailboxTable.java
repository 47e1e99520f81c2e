package dev.bobbin.internal.mailboxes;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.support.Deadline;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The mailboxes of one stripe's keys. Its monitor guards them, and the place of every task in them.
 *
 * <p>The mailboxes are its own entries. A {@code HashMap} would double a key's bytes and cache
 * misses ({@code huge-keys}), never shrink, and lose the mailbox of a key that has changed since.
 */
final class MailboxTable {
  private static final int FEWEST_BUCKETS = 8;

  /** With good hash codes, about one bucket in a hundred thousand has this many mailboxes. */
  private static final int LONGEST_CHAIN = 8;

  private @Nullable Mailbox[] buckets = new Mailbox[FEWEST_BUCKETS];
  private int size;
  private int waiters;

  /** The number of the last task that had to wait in one of its mailboxes. */
  long newestWaiting = NumberedTask.BEFORE_ALL;

  private @Nullable CollidedMailboxes collided;

  @Nullable Mailbox find(Object key, int hash) {
    Mailbox mailbox = buckets[hash & (buckets.length - 1)];
    while (mailbox != null && !mailbox.isFor(key, hash)) {
      mailbox = mailbox.nextInBucket;
    }
    return mailbox == null && collided != null ? collided.find(key) : mailbox;
  }

  Mailbox findOrAdd(Object key, int hash) {
    Mailbox mailbox = find(key, hash);
    if (mailbox == null) {
      mailbox = new Mailbox(key, hash);
      add(mailbox);
    }
    return mailbox;
  }

  void add(Mailbox mailbox) {
    if (size == buckets.length) {
      rehash(4 * size);
    }
    int bucket = mailbox.hash & (buckets.length - 1);
    if (isTooLong(buckets[bucket]) && CollidedMailboxes.canSort(mailbox.key)) {
      if (collided == null) {
        collided = new CollidedMailboxes();
      }
      collided.add(mailbox);
    } else {
      mailbox.nextInBucket = buckets[bucket];
      buckets[bucket] = mailbox;
      size++;
    }
  }

  private static boolean isTooLong(@Nullable Mailbox first) {
    int mailboxes = 0;
    for (Mailbox each = first;
        each != null && mailboxes < LONGEST_CHAIN;
        each = each.nextInBucket) {
      mailboxes++;
    }
    return mailboxes == LONGEST_CHAIN;
  }

  void forEach(Consumer<Mailbox> action) {
    for (Mailbox first : buckets) {
      for (Mailbox mailbox = first; mailbox != null; mailbox = mailbox.nextInBucket) {
        action.accept(mailbox);
      }
    }
    if (collided != null) {
      collided.forEach(action);
    }
  }

  /** Asks again each time that a task leaves. Returns false if the time ran out first. */
  synchronized boolean awaitUntil(BooleanSupplier condition, Deadline deadline)
      throws InterruptedException {
    waiters++;
    try {
      while (!condition.getAsBoolean()) {
        long left = deadline.nanosLeft();
        if (left <= 0) {
          return false;
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
      return true;
    } finally {
      waiters--;
    }
  }

  void taskLeft(Mailbox mailbox) {
    forgetIfIdle(mailbox);
    wakeWaiters();
  }

  boolean hasWaiters() {
    return waiters > 0;
  }

  void wakeWaiters() {
    if (hasWaiters()) {
      notifyAll();
    }
  }

  /** Takes a mailbox that is here. */
  void forgetIfIdle(Mailbox mailbox) {
    if (!mailbox.isIdle()) {
      return;
    }
    if (!unlink(mailbox) && collided != null && !collided.remove(mailbox)) {
      collided = null;
    }
    if (buckets.length > FEWEST_BUCKETS && size < buckets.length / 16) {
      try {
        rehash(buckets.length / 4);
      } catch (OutOfMemoryError heapFull) {
        // The large table still works, and the caller has a key to pass on.
      }
    }
  }

  /** Returns false if the mailbox is in no bucket. */
  private boolean unlink(Mailbox mailbox) {
    int bucket = mailbox.hash & (buckets.length - 1);
    Mailbox before = null;
    for (Mailbox each = buckets[bucket]; each != mailbox; each = each.nextInBucket) {
      if (each == null) {
        return false;
      }
      before = each;
    }
    if (before == null) {
      buckets[bucket] = mailbox.nextInBucket;
    } else {
      before.nextInBucket = mailbox.nextInBucket;
    }
    mailbox.nextInBucket = null;
    size--;
    return true;
  }

  /** It makes no call, so a full stack cannot stop it half way. */
  private void rehash(int count) {
    @Nullable Mailbox[] fresh = new Mailbox[count];
    for (Mailbox first : buckets) {
      for (Mailbox mailbox = first; mailbox != null; ) {
        Mailbox next = mailbox.nextInBucket;
        mailbox.nextInBucket = fresh[mailbox.hash & (count - 1)];
        fresh[mailbox.hash & (count - 1)] = mailbox;
        mailbox = next;
      }
    }
    buckets = fresh;
  }
}
