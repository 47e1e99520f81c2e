package dev.bobbin.internal.mailboxes;

import dev.bobbin.internal.dispatch.ReadyQueue;
import dev.bobbin.internal.dispatch.StartRate;
import dev.bobbin.internal.dispatch.WaitQueue;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of one group, and its counts. It is a mailbox only so that a {@link MailboxTable} can
 * hold it, and the inherited list stays empty. The monitor of {@link Groups} guards it.
 */
final class Group extends Mailbox {
  /** One for each priority that it has had a task of. */
  final @Nullable GroupQueue[] queues = new GroupQueue[ReadyQueue.PRIORITIES];

  final GroupedList runners = new GroupedList.OfGroup();
  int running;

  /** Its tasks that are not running: in its queues, behind a key, or between two attempts. */
  int waiting;

  /** Those of them that are in its queues. */
  int ready;

  /** Those of the ready that the running limit holds back, as the pool's count last heard. */
  int heldBack;

  // For maxQueueWait.
  long started;
  long lulls;
  @Nullable StartRate startRate;

  int blockedSubmitters;
  @Nullable WaitQueue blocked;

  Group(Object key, int hash) {
    super(key, hash);
  }

  GroupQueue queue(int priority) {
    GroupQueue queue = queues[priority];
    if (queue == null) {
      queue = new GroupQueue(this);
      queues[priority] = queue;
    }
    return queue;
  }

  /** Returns how many tasks of a priority are in its queues. */
  int readyAt(int priority) {
    GroupQueue queue = queues[priority];
    return queue == null ? 0 : queue.size();
  }

  @Override
  boolean isIdle() {
    return waiting == 0 && running == 0 && blockedSubmitters == 0;
  }
}
