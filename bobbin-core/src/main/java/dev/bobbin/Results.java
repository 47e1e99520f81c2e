package dev.bobbin;

import dev.bobbin.internal.bulk.Mapping;
import dev.bobbin.internal.engine.Engine;
import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.futures.Wrapper;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The results of {@link ThreadPool#map}, for one thread to read once, and then close. Nothing runs
 * until the first is asked for.
 *
 * <p>Reading throws {@link ItemFailedException} at the first failure, and {@link
 * CancellationException} if the reader is interrupted, with the interrupt left set. It also passes
 * on what the input throws, and the pool's refusal. Each of these cancels the items in flight.
 *
 * @param <R> the type of a result
 */
public final class Results<R extends @Nullable Object> implements Iterable<R>, AutoCloseable {
  /** Enough that tiny items pay for a wake between them ({@code map}). */
  private static final int USUAL_IN_FLIGHT = 512;

  /** Far longer than a worker takes to free its place once its result can be seen. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * A function that may throw a checked exception.
   *
   * @param <T> the type of an item
   * @param <R> the type of its result
   */
  @FunctionalInterface
  public interface Mapper<T extends @Nullable Object, R extends @Nullable Object> {
    /** Called once for each item, on a thread of the pool. */
    R apply(T item) throws Exception;
  }

  private final Engine engine;
  private final BiFunction<Integer, Boolean, Mapping<?, R>> starter;
  private int inFlight;
  private boolean ordered = true;
  private boolean closed;
  private @Nullable Mapping<?, R> mapping;

  <T extends @Nullable Object> Results(
      ThreadPool pool, Iterable<? extends T> items, Mapper<? super T, ? extends R> function) {
    engine = pool.engine;
    inFlight = mayOverrideExecute(pool) ? roomOnUsersQueue(pool) : USUAL_IN_FLIGHT;
    starter =
        (most, inOrder) ->
            new Mapping<T, R>(
                new Submitter(pool),
                pool.futures,
                items.iterator(),
                item -> new Call<T, R>(function, item),
                most,
                inOrder);
  }

  /** Such a pool cannot say that it is full without its overflow policy being asked. */
  private static boolean mayOverrideExecute(ThreadPool pool) {
    return pool.getClass() != ThreadPool.class && !(pool.engine instanceof OwnQueueEngine);
  }

  private static int roomOnUsersQueue(ThreadPool pool) {
    int capacity = pool.getQueueCapacity();
    int room = capacity > 0 ? capacity : pool.getMaximumPoolSize() / 2;
    return Math.max(1, Math.min(USUAL_IN_FLIGHT, room));
  }

  /** Gives the results as they finish, and not in the order of the input. */
  public Results<R> unordered() {
    checkUnread("unordered");
    ordered = false;
    return this;
  }

  /** Bounds the items that have been pulled and whose results are unread. The default is 512. */
  public Results<R> inFlight(int items) {
    checkUnread("inFlight");
    if (items < 1) {
      throw new IllegalArgumentException("inFlight: " + items + " is less than 1");
    }
    inFlight = items;
    return this;
  }

  @Override
  public Iterator<R> iterator() {
    checkUnread("iterator");
    Mapping<?, R> started = starter.apply(inFlight, ordered);
    mapping = started;
    return new Iterator<>() {
      private boolean ready;

      @Override
      public boolean hasNext() {
        ready = (ready || advance(started)) && !closed;
        return ready;
      }

      @Override
      public R next() {
        if (!hasNext()) {
          throw new NoSuchElementException("map has no more results");
        }
        ready = false;
        return started.take();
      }
    };
  }

  /** Returns the results as a sequential stream. Closing that closes this. */
  public Stream<R> stream() {
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(iterator(), Spliterator.ORDERED), false)
        .onClose(this::close);
  }

  /** Cancels the items in flight, and waits until no call of the function is running. */
  @Override
  public void close() {
    closed = true;
    if (mapping != null) {
      mapping.cancel();
      mapping.awaitBodies();
    }
  }

  private boolean advance(Mapping<?, R> started) {
    boolean found = false;
    try {
      found = started.advance();
      Mapping.Failure failure = found ? null : started.failure();
      if (failure != null) {
        throw new ItemFailedException(engine.reporter(), failure);
      }
      return found;
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The thread that reads the results of map was interrupted");
    } finally {
      if (!found) {
        started.cancel();
      }
    }
  }

  private void checkUnread(String method) {
    if (mapping != null || closed) {
      throw new IllegalStateException(method + ": the results are already being read, or closed");
    }
  }

  private record Call<T extends @Nullable Object, R extends @Nullable Object>(
      Mapper<? super T, ? extends R> wrapped, T item) implements Callable<R>, Wrapper {
    @Override
    public R call() throws Exception {
      return wrapped.apply(item);
    }
  }

  private record Submitter(ThreadPool pool) implements Mapping.Pool {
    @Override
    public boolean offer(Runnable task) {
      if (!mayOverrideExecute(pool)) {
        boolean accepted = pool.admission.offer(task);
        if (accepted && !pool.features.mapHadPlace) {
          pool.features.mapHadPlace = true;
        }
        return accepted;
      }
      pool.execute(task);
      return true;
    }

    @Override
    public void insist(Runnable task) throws InterruptedException {
      // A worker frees its place a moment after its result can be seen, even a former map's.
      if (!(pool.features.mapHadPlace && pool.engine.offer(task, PATIENCE_NANOS))) {
        pool.features.mapHadPlace = false;
        pool.admission.admit(task);
      }
    }

    @Override
    public void purge() {
      pool.engine.purge();
    }
  }
}
