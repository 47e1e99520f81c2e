package dev.bobbin.internal.timers;

import dev.bobbin.internal.dispatch.LiveQueue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler's {@code getQueue()}: the due tasks that wait for a thread, then the pending timers
 * in no order. As from a delay queue, {@code poll} and {@code drainTo} yield only what is due.
 */
public final class TimerQueueView extends LiveQueue {
  private final Timers timers;

  public TimerQueueView(Timers timers) {
    super(timers.dispatcher);
    this.timers = timers;
  }

  @Override
  public int size() {
    return timers.controlled(() -> timers.dueQueue().size() + timers.wheels.size());
  }

  @Override
  public int remainingCapacity() {
    return Math.max(0, timers.options.maxPending() - size());
  }

  @Override
  public boolean offer(Runnable task) {
    long delay = task instanceof Delayed delayed ? delayed.getDelay(TimeUnit.NANOSECONDS) : 0;
    Timer<?> timer = Timer.unobserved(timers, task, Timers.plus(timers.now(), delay));
    timer.decorateAs(timers.withContext(task));
    return timers.schedule(timer);
  }

  @Override
  public boolean offer(Runnable task, long timeout, TimeUnit unit) {
    return offer(task);
  }

  @Override
  public @Nullable Runnable peek() {
    return timers.<@Nullable Runnable>controlled(this::first);
  }

  private @Nullable Runnable first() {
    Runnable due = timers.dueQueue().peek();
    Timer<?> pending = due == null ? timers.wheels.first() : null;
    return pending == null ? due : pending.visibleTask();
  }

  @Override
  public @Nullable Runnable poll() {
    return timers.dueQueue().poll();
  }

  @Override
  public int drainTo(Collection<? super Runnable> sink, int most) {
    checkSink(sink);
    return timers.dueQueue().drainTo(sink, most);
  }

  @Override
  public boolean remove(@Nullable Object task) {
    if (task instanceof Timer<?> timer && timer.timers() == timers) {
      return remove(new Entry(timer.visibleTask(), timer));
    }
    return snapshot().stream().anyMatch(entry -> entry.task.equals(task) && remove(entry));
  }

  /** Iterates over a copy. */
  @Override
  public Iterator<Runnable> iterator() {
    Iterator<Entry> entries = snapshot().iterator();
    return new Iterator<>() {
      private @Nullable Entry returned;

      @Override
      public boolean hasNext() {
        return entries.hasNext();
      }

      @Override
      public Runnable next() {
        returned = entries.next();
        return returned.task;
      }

      @Override
      public void remove() {
        TimerQueueView.this.remove(checkReturned(returned));
        returned = null;
      }
    };
  }

  private record Entry(Runnable task, @Nullable Timer<?> pending) {}

  private List<Entry> snapshot() {
    return timers.controlled(() -> {
      List<Entry> entries = new ArrayList<>();
      timers.dueQueue().forEach(task -> entries.add(new Entry(task, null)));
      timers.wheels.timers().forEach(timer -> entries.add(new Entry(timer.visibleTask(), timer)));
      return entries;
    });
  }

  private boolean remove(Entry entry) {
    return timers.controlled(() ->
        (entry.pending != null && timers.remove(entry.pending))
            || timers.dueQueue().remove(entry.task));
  }
}
