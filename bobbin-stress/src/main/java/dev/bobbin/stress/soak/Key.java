package dev.bobbin.stress.soak;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** A key that checks that its tasks run one at a time, and each submitter's in order. */
final class Key {
  private final AtomicLong tickets = new AtomicLong();
  private final AtomicBoolean held = new AtomicBoolean();

  /** Only the holder of the key uses this. */
  private final Map<Thread, Long> lastBySubmitter = new HashMap<>();

  /** Call this on the submitter, before submitting. */
  Turn nextTurn() {
    return new Turn();
  }

  /** One task's place in the order. */
  final class Turn {
    private final Thread submitter = Thread.currentThread();
    private final long ticket = tickets.incrementAndGet();

    /** Call this at each attempt, so that a key that is let go during a back-off shows too. */
    void begin(Probe task) {
      if (held.getAndSet(true)) {
        task.fail("ran beside another task of its key");
      }
      Long last = lastBySubmitter.put(submitter, ticket);
      if (last != null && last > ticket) {
        task.fail("ran after a later task of its key");
      }
    }

    void end() {
      held.set(false);
    }
  }
}
