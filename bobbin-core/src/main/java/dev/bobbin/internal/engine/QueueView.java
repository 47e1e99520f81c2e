package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.Walk;
import java.util.Collection;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Bobbin's queue as {@code getQueue()} shows it: the tasks that wait for a thread.
 *
 * <p>A task that is owed to an idle or starting worker is left out. It uses no capacity, and a
 * policy that evicts the oldest must not get it just because its thread is slow.
 */
final class QueueView extends LiveQueue {
  private final OwnQueueEngine engine;

  QueueView(OwnQueueEngine engine) {
    super(engine);
    this.engine = engine;
  }

  @Override
  public int size() {
    long waiting = engine.ledger.held() - engine.crew.sizeWithStarting();
    return (int) Math.max(0, Math.min(waiting, Integer.MAX_VALUE));
  }

  @Override
  public int remainingCapacity() {
    int capacity = engine.capacity();
    return capacity == Integer.MAX_VALUE ? capacity : Math.max(0, capacity - size());
  }

  @Override
  public boolean offer(Runnable task) {
    return engine.offer(Objects.requireNonNull(task, "task is null"));
  }

  @Override
  public boolean offer(Runnable task, long timeout, TimeUnit unit) throws InterruptedException {
    return offer(task) || engine.offer(task, unit.toNanos(timeout));
  }

  @Override
  public @Nullable Runnable peek() {
    return walk().next();
  }

  @Override
  public @Nullable Runnable poll() {
    return removeFirst(task -> true);
  }

  @Override
  public boolean remove(@Nullable Object task) {
    return task != null && removeFirst(task::equals) != null;
  }

  @Override
  public int drainTo(Collection<? super Runnable> sink, int most) {
    checkSink(sink);
    int drained = 0;
    Walk walk = walk();
    for (Runnable task = walk.next(); task != null && drained < most; task = walk.next()) {
      if (engine.remove(walk.place())) {
        sink.add(task);
        drained++;
      }
    }
    return drained;
  }

  @Override
  public Iterator<Runnable> iterator() {
    return new Waiting();
  }

  private @Nullable Runnable removeFirst(Predicate<Runnable> wanted) {
    return engine.removeFirst(walk(), wanted);
  }

  private Walk walk() {
    return engine.walkWaiting();
  }

  private final class Waiting implements Iterator<Runnable> {
    private final Walk walk = walk();
    private @Nullable Runnable upcoming = walk.next();
    private Walk.@Nullable Place returned;

    @Override
    public boolean hasNext() {
      return upcoming != null;
    }

    @Override
    public Runnable next() {
      Runnable task = upcoming;
      if (task == null) {
        throw new NoSuchElementException("The queue has no more tasks");
      }
      returned = walk.place();
      upcoming = walk.next();
      return task;
    }

    @Override
    public void remove() {
      engine.remove(checkReturned(returned));
      returned = null;
    }
  }
}
