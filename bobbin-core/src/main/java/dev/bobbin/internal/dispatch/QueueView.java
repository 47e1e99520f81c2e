package dev.bobbin.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.queue.Slot;
import dev.bobbin.internal.queue.Traversal;
import dev.bobbin.internal.support.Overrides;
import java.util.Collection;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Bobbin's queue as {@code getQueue()} shows it: the {@link WaitingTasks} that are not assigned.
 */
final class QueueView extends LiveQueue {
  private static final Overrides OVERRIDES_EQUALS =
      new Overrides(Object.class, "equals", Object.class);

  private final OwnQueueDispatcher dispatcher;
  private final WaitingTasks waiting;

  /** Set before the first task, in a pool that puts something around its tasks. */
  private @Nullable UnaryOperator<Runnable> wrapper;

  private volatile boolean hasCarriers;

  QueueView(OwnQueueDispatcher dispatcher) {
    super(dispatcher);
    this.dispatcher = dispatcher;
    this.waiting = dispatcher.waitingTasks();
  }

  void wrapOffers(UnaryOperator<Runnable> wrap) {
    wrapper = wrap;
  }

  void expectCarriers() {
    if (!hasCarriers) {
      hasCarriers = true;
    }
  }

  @Override
  public int size() {
    long unassigned = dispatcher.taskCount().held() - assigned();
    return (int) Math.max(0, Math.min(unassigned, Integer.MAX_VALUE));
  }

  private long assigned() {
    int threads = dispatcher.workers().sizeWithStarting();
    return dispatcher.readyQueue().hasOptions() || dispatcher.isPaused()
        ? dispatcher.assigned(threads)
        : threads;
  }

  @Override
  public int remainingCapacity() {
    int capacity = dispatcher.capacity();
    return capacity == Integer.MAX_VALUE ? capacity : Math.max(0, capacity - size());
  }

  @Override
  public boolean offer(Runnable task) {
    return dispatcher.offer(wrapped(requireNonNull(task, "task is null")));
  }

  @Override
  public boolean offer(Runnable task, long timeout, TimeUnit unit) throws InterruptedException {
    return offer(task) || dispatcher.offer(wrapped(task), unit.toNanos(timeout));
  }

  private Runnable wrapped(Runnable task) {
    return wrapper == null ? task : wrapper.apply(task);
  }

  @Override
  public @Nullable Runnable peek() {
    return shown(waiting.first());
  }

  @Override
  public @Nullable Runnable poll() {
    WaitingTask first;
    do {
      first = waiting.first();
    } while (first != null && !first.remove(dispatcher));
    return shown(first);
  }

  @Override
  public boolean remove(@Nullable Object task) {
    if (task instanceof Runnable runnable) {
      PoolTask<?> own = dispatcher.asOwn(runnable);
      if (own != null && (own.isQueued() || own.isClaimed())) {
        return own.remove();
      }
      if (wrapper == null && !hasCarriers && !OVERRIDES_EQUALS.get(task.getClass())) {
        return removeIdentical(runnable);
      }
    }
    return task != null && scan().removeNext(queued -> isOrCarries(queued, task)) != null;
  }

  private static boolean isOrCarries(Runnable queued, Object task) {
    return task.equals(Futures.asSubmitted(queued))
        || (queued instanceof NumberedTask<?> carrier && task.equals(carrier.carried()));
  }

  /** A task that is not the pool's own future can only be in a slot of the normal priority. */
  private boolean removeIdentical(Runnable task) {
    for (ReadyQueue.Level level : dispatcher.readyQueue().all()) {
      if (level.priority == ReadyQueue.NORMAL && removeIdentical(task, level)) {
        return true;
      }
    }
    return false;
  }

  private boolean removeIdentical(Runnable task, ReadyQueue.Level level) {
    long skipped = waiting.slotsToSkip(level);
    Traversal traversal = level.queue.traverse();
    for (Slot slot; (slot = traversal.nextIdenticalTo(skipped, task)) != null; ) {
      if (WaitingTask.in(slot, level.priority, dispatcher).remove(dispatcher)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public int drainTo(Collection<? super Runnable> sink, int most) {
    checkSink(sink);
    int drained = 0;
    TaskScan scan = scan();
    for (Runnable task;
        drained < most && (task = scan.removeNext(any -> true)) != null;
        drained++) {
      sink.add(Futures.asSubmitted(task));
    }
    return drained;
  }

  @Override
  public Iterator<Runnable> iterator() {
    TaskScan scan = scan();
    return new Iterator<>() {
      private @Nullable WaitingTask upcoming = scan.next();
      private @Nullable WaitingTask returned;

      @Override
      public boolean hasNext() {
        return upcoming != null;
      }

      @Override
      public Runnable next() {
        WaitingTask found = upcoming;
        if (found == null) {
          throw new NoSuchElementException("The queue has no more tasks");
        }
        returned = found;
        upcoming = scan.next();
        return Futures.asSubmitted(found.task());
      }

      @Override
      public void remove() {
        checkReturned(returned).remove(dispatcher);
        returned = null;
      }
    };
  }

  private TaskScan scan() {
    return waiting.scan(/* withAssigned= */ false);
  }

  private static @Nullable Runnable shown(@Nullable WaitingTask found) {
    return found == null ? null : Futures.asSubmitted(found.task());
  }
}
