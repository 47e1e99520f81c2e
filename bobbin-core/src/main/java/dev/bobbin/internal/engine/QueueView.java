package dev.bobbin.internal.engine;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.support.Overrides;
import java.util.Collection;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Bobbin's queue as {@code getQueue()} shows it: the tasks that wait for a thread.
 *
 * <p>A task that is owed to an idle or starting worker is left out. It uses no capacity, and a
 * policy that evicts the oldest must not get it just because its thread is slow.
 */
final class QueueView extends LiveQueue {
  private static final Overrides OVERRIDES_EQUALS =
      new Overrides(Object.class, "equals", Object.class);

  /** Set before the first task, in a pool that puts something around its tasks. */
  @Nullable UnaryOperator<Runnable> enclose;

  private final OwnQueueEngine engine;

  QueueView(OwnQueueEngine engine) {
    super(engine);
    this.engine = engine;
  }

  @Override
  public int size() {
    long waiting = engine.ledger.held() - served();
    return (int) Math.max(0, Math.min(waiting, Integer.MAX_VALUE));
  }

  private long served() {
    int threads = engine.crew.sizeWithStarting();
    return engine.lanes.hasSides() || engine.isPaused() ? engine.served(threads) : threads;
  }

  @Override
  public int remainingCapacity() {
    int capacity = engine.capacity();
    return capacity == Integer.MAX_VALUE ? capacity : Math.max(0, capacity - size());
  }

  @Override
  public boolean offer(Runnable task) {
    return engine.offer(enclosed(Objects.requireNonNull(task, "task is null")));
  }

  @Override
  public boolean offer(Runnable task, long timeout, TimeUnit unit) throws InterruptedException {
    return offer(task) || engine.offer(enclosed(task), unit.toNanos(timeout));
  }

  private Runnable enclosed(Runnable task) {
    return enclose == null ? task : enclose.apply(task);
  }

  @Override
  public @Nullable Runnable peek() {
    return shown(search().next());
  }

  @Override
  public @Nullable Runnable poll() {
    return shown(search().removeNext());
  }

  @Override
  public boolean remove(@Nullable Object task) {
    if (enclose == null && task instanceof Runnable own && !OVERRIDES_EQUALS.get(own.getClass())) {
      return search().removeIdentical(own);
    }
    return task != null && search().remove(queued -> task.equals(shown(queued))) != null;
  }

  @Override
  public int drainTo(Collection<? super Runnable> sink, int most) {
    checkSink(sink);
    int drained = 0;
    int before;
    do {
      before = drained;
      Search search = search();
      for (Runnable task; drained < most && (task = search.removeNext()) != null; drained++) {
        sink.add(Futures.asSubmitted(task));
      }
      // A key that is passed on moves a task to a lane that the search may have left.
    } while (drained > before && engine.lanes.hasSides());
    return drained;
  }

  @Override
  public boolean removeIf(Predicate<? super Runnable> unwanted) {
    boolean any = false;
    long keysPassed;
    do {
      keysPassed = engine.notReady.takenOff();
      if (!super.removeIf(unwanted)) {
        break;
      }
      any = true;
      // As in drainTo().
    } while (keysPassed != engine.notReady.takenOff());
    return any;
  }

  @Override
  public boolean removeAll(Collection<?> tasks) {
    return removeIf(tasks::contains);
  }

  @Override
  public boolean retainAll(Collection<?> tasks) {
    return removeIf(Predicate.not(tasks::contains));
  }

  @Override
  public Iterator<Runnable> iterator() {
    return new Waiting();
  }

  private Search search() {
    return Search.ofWaiting(engine, /* lowestFirst= */ false);
  }

  private static @Nullable Runnable shown(@Nullable Runnable task) {
    return task == null ? null : Futures.asSubmitted(task);
  }

  private record Found(Runnable task, Place place) {}

  private final class Waiting implements Iterator<Runnable> {
    private final Search search = search();
    private @Nullable Runnable upcoming = search.next();
    private @Nullable Found returned;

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
      returned = new Found(task, search.place());
      upcoming = search.next();
      return Futures.asSubmitted(task);
    }

    @Override
    public void remove() {
      Found found = checkReturned(returned);
      engine.remove(found.task, found.place);
      returned = null;
    }
  }
}
