package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.workers.TaskObserver;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * When each task in a user's queue was put there. It is kept beside that queue, which must hold the
 * very tasks. Anyone may take one out unseen, so the tasks are held weakly.
 */
final class EnqueueTimes {
  /** Far longer than a task takes from here into the queue, or from the queue to its start. */
  private static final long IN_TRANSIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A map never shrinks, so one that was larger than this is replaced once it is empty. */
  private static final int SMALL_MAP = 1_024;

  private final Collection<Runnable> queue;
  private final ReferenceQueue<Runnable> collected = new ReferenceQueue<>();

  /** One task may be queued several times. Guarded by this object's monitor. */
  private Map<Identity, Deque<Long>> times = new HashMap<>();

  private boolean hasBeenLarge;

  /** The tasks that are in the queue count as just come. */
  EnqueueTimes(Collection<Runnable> queue) {
    this.queue = queue;
    queue.forEach(this::add);
  }

  void add(Runnable task) {
    long now = System.nanoTime();
    if (append(task, now) > 1) {
      // Outside the monitor, as the queue is the user's.
      forgetRemoved(task, now, queue.size());
    }
  }

  private synchronized int append(Runnable task, long now) {
    for (Reference<?> gone; (gone = collected.poll()) != null; ) {
      times.remove(gone);
    }
    Deque<Long> own =
        times.computeIfAbsent(new Identity(task, collected), first -> new ArrayDeque<>(1));
    own.addLast(now);
    hasBeenLarge |= times.size() > SMALL_MAP;
    return own.size();
  }

  private synchronized void forgetRemoved(Runnable task, long now, int queued) {
    Deque<Long> own = times.get(new Identity(task, null));
    while (own != null && own.size() > queued + 1 && now - own.getFirst() > IN_TRANSIT_NANOS) {
      own.removeFirst();
    }
  }

  long takeOldest(Runnable task) {
    return take(task, /* oldest= */ true);
  }

  void takeNewest(Runnable task) {
    take(task, /* oldest= */ false);
  }

  private synchronized long take(Runnable task, boolean oldest) {
    Identity identity = new Identity(task, null);
    Deque<Long> own = times.get(identity);
    if (own == null) {
      return TaskObserver.UNKNOWN;
    }
    if (own.size() == 1) {
      times.remove(identity);
    }
    if (hasBeenLarge && times.isEmpty()) {
      times = new HashMap<>();
      hasBeenLarge = false;
    }
    return oldest ? own.removeFirst() : own.removeLast();
  }

  private static final class Identity extends WeakReference<Runnable> {
    private final int hash;

    Identity(Runnable task, @Nullable ReferenceQueue<Runnable> collected) {
      super(task, collected);
      hash = System.identityHashCode(task);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Runnable task = get();
      return other == this
          || (task != null && other instanceof Identity same && same.refersTo(task));
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }
}
