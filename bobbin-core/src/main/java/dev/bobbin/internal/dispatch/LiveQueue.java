package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.support.Deadline;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The part of {@link BlockingQueue} that a view of a pool's tasks can derive from the rest. */
public abstract class LiveQueue extends AbstractQueue<Runnable> implements BlockingQueue<Runnable> {
  /** Outside takers are rare, so they poll, and submitters need not think of them. */
  private static final long TAKER_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final Dispatcher dispatcher;

  protected LiveQueue(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  @Override
  public final void put(Runnable task) throws InterruptedException {
    if (!offer(task, Deadline.FOREVER, TimeUnit.NANOSECONDS)) {
      throw dispatcher.shutDownRefusal();
    }
  }

  @Override
  public final @Nullable Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
    Deadline deadline = Deadline.after(unit.toNanos(timeout));
    while (true) {
      Runnable task = poll();
      long left = deadline.nanosLeft();
      if (task != null || left <= 0) {
        return task;
      }
      TimeUnit.NANOSECONDS.sleep(Math.min(left, TAKER_PAUSE_NANOS));
    }
  }

  @Override
  public final Runnable take() throws InterruptedException {
    return Objects.requireNonNull(poll(Deadline.FOREVER, TimeUnit.NANOSECONDS));
  }

  @Override
  public final void clear() {
    removeIf(task -> true);
  }

  @Override
  public final int drainTo(Collection<? super Runnable> sink) {
    return drainTo(sink, Integer.MAX_VALUE);
  }

  /** The inherited one promises a size, and streams throw when the queue changes under them. */
  @Override
  public final Spliterator<Runnable> spliterator() {
    int traits = Spliterator.CONCURRENT | Spliterator.ORDERED | Spliterator.NONNULL;
    return Spliterators.spliterator(this, traits);
  }

  @SuppressWarnings("ReferenceEquality")
  protected final void checkSink(Collection<?> sink) {
    if (Objects.requireNonNull(sink, "sink is null") == this) {
      throw new IllegalArgumentException("drainTo: a queue cannot be drained into itself");
    }
  }

  /** Checks what an iterator is asked to remove. */
  protected static <T> T checkReturned(@Nullable T returned) {
    if (returned == null) {
      throw new IllegalStateException("remove() must follow next()");
    }
    return returned;
  }
}
