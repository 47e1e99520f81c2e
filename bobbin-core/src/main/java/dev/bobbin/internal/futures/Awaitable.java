package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The part of a future that parks waiting threads and calls callbacks. It is a superclass and not a
 * field, so that a task is one object.
 */
public abstract class Awaitable {
  private static final VarHandle LISTENERS =
      Handles.field(MethodHandles.lookup(), "listeners", Listener.class);

  protected final FutureScope scope;
  private volatile @Nullable Listener listeners;

  protected Awaitable(FutureScope scope) {
    this.scope = scope;
  }

  /** Whether the outcome is settled. Must be a volatile read. */
  public abstract boolean isDone();

  /** Calls {@code callback} once the outcome is settled: at once, if it already is. */
  public final void whenDone(Runnable callback) {
    if (isDone()) {
      scope.callbacks.call(callback);
    } else {
      listen(callback);
    }
  }

  /** Returns false if the time ran out first. */
  protected final boolean await(long nanos) throws InterruptedException {
    if (isDone()) {
      return true;
    }
    if (Thread.interrupted()) {
      throw new InterruptedException("Interrupted before waiting for a task");
    }
    // Let the workers get ahead. A thread that reads futures in order would otherwise contend with
    // them for each future's cache line.
    if (nanos > 0
        && scope.workerWaits.haveBacklog()
        && scope.spinner.letProducerAhead()
        && isDone()) {
      return true;
    }
    return nanos > 0 && (scope.spinner.spinUntil(Awaitable::isDone, this) || park(nanos));
  }

  private boolean park(long nanos) throws InterruptedException {
    long start = System.nanoTime();
    long waited = 0;
    Listener listener = listen(Thread.currentThread());
    while (!isDone()) {
      if (Thread.interrupted()) {
        listener.target = null;
        throw new InterruptedException("Interrupted while waiting for a task");
      }
      if (nanos == Deadline.FOREVER) {
        LockSupport.park(this);
      } else if (waited < nanos) {
        LockSupport.parkNanos(this, nanos - waited);
      } else {
        listener.target = null;
        return false;
      }
      waited = System.nanoTime() - start;
    }
    scope.spinner.parkedFor(waited);
    return true;
  }

  /** Like {@link #whenDone}, for the thread that is about to {@link #announce} the outcome. */
  protected final void addCallback(Runnable callback) {
    add(new Listener(callback));
  }

  private void add(Listener added) {
    Listener older;
    do {
      older = listeners;
      added.linkTo(older);
    } while (!LISTENERS.compareAndSet(this, older, added));
  }

  private Listener listen(Object target) {
    Listener added = new Listener(target);
    add(added);
    // Pairs with announce(), which follows the outcome. Without this recheck, a listener added just
    // after the announcement would never be told.
    if (isDone()) {
      announce();
    }
    return added;
  }

  /** Tells each listener, once, that the outcome is settled. */
  protected final void announce() {
    if (listeners != null) {
      tell((Listener) LISTENERS.getAndSet(this, (Listener) null));
    }
  }

  /** Must not allocate: a listener that an {@link OutOfMemoryError} skipped would never be told. */
  private void tell(@Nullable Listener newest) {
    // Threads first, so that a slow callback does not keep them waiting.
    Listener firstCallback = null;
    for (Listener each = newest; each != null; each = each.older) {
      Object target = each.target;
      if (target instanceof Thread waiter) {
        LockSupport.unpark(waiter);
      } else if (target != null) {
        each.nextCallback = firstCallback;
        firstCallback = each;
      }
    }
    for (Listener each = firstCallback; each != null; each = each.nextCallback) {
      scope.callbacks.call((Runnable) Objects.requireNonNull(each.target));
    }
  }
}
