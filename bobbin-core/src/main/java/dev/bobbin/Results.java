package dev.bobbin;

import dev.bobbin.internal.Pool;
import dev.bobbin.internal.bulk.MapSubmitter;
import dev.bobbin.internal.bulk.Mapping;
import dev.bobbin.internal.futures.Wrapper;
import dev.bobbin.internal.support.Reporter;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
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

  private final Reporter reporter;
  private final BiFunction<Integer, Boolean, Mapping<?, R>> starter;
  private int inFlight;
  private boolean ordered = true;
  private boolean closed;
  private @Nullable Mapping<?, R> mapping;

  <T extends @Nullable Object> Results(
      ThreadPool pool, Iterable<? extends T> items, Mapper<? super T, ? extends R> function) {
    Pool parts = pool.parts();
    MapSubmitter submitter =
        new MapSubmitter(
            pool, pool.isSubclassed(), parts.dispatcher(), parts.admission(), parts.mapHistory());
    reporter = parts.dispatcher().reporter();
    inFlight = submitter.defaultInFlight();
    starter =
        (most, inOrder) ->
            new Mapping<T, R>(
                submitter,
                parts.scope(),
                items.iterator(),
                item -> new Call<T, R>(function, item),
                most,
                inOrder);
  }

  /** Gives the results as they finish, and not in the order of the input. */
  public Results<R> unordered() {
    checkUnread("unordered");
    ordered = false;
    return this;
  }

  /** Limits how many items may be taken from the input ahead of the reader. The default is 512. */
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
        throw new ItemFailedException(reporter, failure);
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
}
