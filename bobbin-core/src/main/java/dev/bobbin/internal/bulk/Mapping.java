package dev.bobbin.internal.bulk;

import dev.bobbin.internal.dispatch.PoolScope;
import dev.bobbin.internal.futures.Signal;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Spinner;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code map}: a window of {@link Item}s that slides over the input. One thread, the
 * caller's, pulls the input and takes the results.
 */
public final class Mapping<T extends @Nullable Object, R extends @Nullable Object> {
  /** Why a mapping ended early. */
  public record Failure(@Nullable Object input, long index, Throwable cause) {}

  /** With this many items in flight, the reader pauses so that results arrive in batches. */
  private static final int DEEP_WINDOW = 64;

  /** Unused array slots on each side of the head of the finished list, against false sharing. */
  private static final int PADDING = 32;

  private final MapSubmitter pool;
  private final PoolScope scope;
  private final Iterator<? extends T> inputs;
  private final Function<T, Callable<R>> bodies;
  private final int mostInFlight;
  private final boolean ordered;

  // Shared with the workers.
  private final AtomicReference<@Nullable Item<R>> firstFailed = new AtomicReference<>();
  private final AtomicReferenceArray<@Nullable Item<R>> lastFinished =
      new AtomicReferenceArray<>(2 * PADDING);
  private volatile @Nullable TaskFuture<?> awaited;
  private volatile boolean closed;

  private final Window<R> window = new Window<>();

  public Mapping(
      MapSubmitter pool,
      PoolScope scope,
      Iterator<? extends T> inputs,
      Function<T, Callable<R>> bodies,
      int mostInFlight,
      boolean ordered) {
    this.pool = pool;
    this.scope = scope;
    this.inputs = inputs;
    this.bodies = bodies;
    this.mostInFlight = mostInFlight;
    this.ordered = ordered;
  }

  // The caller's side

  /** Waits until a result is ready. Returns false at the end of the input, or on a failure. */
  public boolean advance() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    // Refill only once half the window is free, as each refill may wake a worker.
    if (window.size <= mostInFlight - Math.max(1, mostInFlight / 2)) {
      refill();
    }
    while (!hasFailed() && !closed && ready() == null) {
      refill();
      if (window.size == 0) {
        return false;
      }
      await();
    }
    return !hasFailed() && !closed;
  }

  /** Takes the result that {@link #advance} found. */
  public R take() {
    Item<R> item = Objects.requireNonNull(ready());
    window.remove(item);
    return item.result();
  }

  /** Returns the first failure, which then counts as read, or null. */
  public @Nullable Failure failure() {
    Item<R> item = closed ? null : firstFailed.get();
    return item == null ? null : new Failure(item.input, item.index, item.readFailure());
  }

  /** Submits no more, cancels what is in flight, and interrupts what runs. */
  public void cancel() {
    closed = true;
    // Newest first, or each interrupt would free a thread for an item about to be cancelled.
    boolean any = false;
    for (Item<R> item = window.newest; item != null; item = item.older) {
      any |= item.cancel(true);
    }
    if (any) {
      pool.purge();
    }
  }

  /** After {@link #cancel}, waits until no body is running. An interrupt stays set. */
  public synchronized void awaitBodies() {
    boolean interrupted = false;
    for (Item<R> item; (item = window.oldest) != null; window.remove(item)) {
      while (item.running) {
        try {
          wait();
        } catch (InterruptedException interrupt) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void refill() throws InterruptedException {
    while (window.size < mostInFlight && !hasFailed() && !closed) {
      Item<R> item = window.unsent;
      if (item == null) {
        if (!inputs.hasNext()) {
          return;
        }
        T input = inputs.next();
        item = new Item<>(this, scope, bodies.apply(input), input, window.pulled++);
      }
      window.unsent = item;
      if (!pool.offer(item)) {
        if (window.size > 0) {
          // The pool is full, and the caller can wait for an item in flight instead.
          return;
        }
        pool.submitWhenFull(item);
      }
      window.add(item);
    }
  }

  private @Nullable Item<R> ready() {
    if (ordered) {
      Item<R> oldest = window.oldest;
      return oldest != null && oldest.hasSucceeded() ? oldest : null;
    }
    if (window.finished == null && lastFinished.get(PADDING) != null) {
      window.noteFinished(lastFinished.getAndSet(PADDING, null));
    }
    return window.finished;
  }

  private void await() throws InterruptedException {
    if (window.size >= DEEP_WINDOW) {
      Spinner.giveHeadStart();
      if (ready() != null) {
        return;
      }
    }
    TaskFuture<?> signal =
        ordered ? Objects.requireNonNull(window.oldest) : new Signal(scope, window::nextToStart);
    // Set before the check below. A worker records its item's end and then reads this field, so one
    // of the two sees the other.
    awaited = signal;
    try {
      if (!hasFailed() && ready() == null) {
        signal.awaitEnd(Deadline.FOREVER);
      }
    } finally {
      awaited = null;
    }
  }

  // The workers' side

  boolean hasFailed() {
    return firstFailed.get() != null;
  }

  void succeeded(Item<R> item) {
    if (!ordered) {
      do {
        item.nextFinished = lastFinished.get(PADDING);
      } while (!lastFinished.compareAndSet(PADDING, item.nextFinished, item));
      if (awaited instanceof Signal signal) {
        signal.fire();
      }
    }
  }

  void failed(Item<R> item) {
    TaskFuture<?> signal = firstFailed.compareAndSet(null, item) ? awaited : null;
    if (signal != null) {
      signal.cancel(true);
    }
  }

  void bodyReturned() {
    if (closed) {
      synchronized (this) {
        notifyAll();
      }
    }
  }
}
