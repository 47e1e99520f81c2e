package dev.bobbin.internal.mailboxes;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The mailboxes that found their bucket of a {@link MailboxTable} too long, sorted by key. Keys
 * come from outside, and it is easy to make thousands with one hash code.
 */
final class CollidedMailboxes {
  /** It is only used under a lock, but unlike a tree it survives a full stack at every step. */
  private final Map<Object, Mailbox> mailboxes =
      new ConcurrentSkipListMap<>(CollidedMailboxes::compare);

  /** Only keys that cannot change or throw, and whose order agrees with their equality. */
  static boolean canSort(Object key) {
    return key instanceof String || key instanceof Long || key instanceof UUID;
  }

  @Nullable Mailbox find(Object key) {
    return canSort(key) ? mailboxes.get(key) : null;
  }

  void add(Mailbox mailbox) {
    mailboxes.put(mailbox.key, mailbox);
  }

  void forEach(Consumer<Mailbox> action) {
    mailboxes.values().forEach(action);
  }

  /** Returns whether any are left. */
  boolean remove(Mailbox mailbox) {
    try {
      mailboxes.remove(mailbox.key);
      return !mailboxes.isEmpty();
    } catch (OutOfMemoryError | StackOverflowError exhausted) {
      // An idle mailbox does no harm, and the caller has a key to pass on.
      return true;
    }
  }

  @SuppressWarnings("unchecked") // Both are of one class, which canSort() has let in.
  private static int compare(Object one, Object other) {
    return one.getClass() == other.getClass()
        ? ((Comparable<Object>) one).compareTo(other)
        : one.getClass().getName().compareTo(other.getClass().getName());
  }
}
