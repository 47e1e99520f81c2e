package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.Spinner;
import java.lang.ref.Cleaner;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the futures of one pool share. A scheduler extends it, to save each timer a field. */
public class FutureScope {
  public final NestedRuns nestedRuns;
  public final Reporter reporter;

  final Spinner spinner;

  private final Set<Failure> unread;

  public FutureScope(Reporter reporter) {
    this.nestedRuns = new NestedRuns();
    this.reporter = reporter;
    this.spinner = new Spinner();
    this.unread = ConcurrentHashMap.newKeySet();
  }

  /** Makes another face of the same scope. */
  protected FutureScope(FutureScope pool) {
    this.nestedRuns = pool.nestedRuns;
    this.reporter = pool.reporter;
    this.spinner = pool.spinner;
    this.unread = pool.unread;
  }

  /** Logs each failure that nobody has read so far. */
  public void logUnreadFailures() {
    unread.forEach(Failure::run);
  }

  /** Has {@code cause} logged when {@code future} is collected, unless it is read before. */
  Failure watch(Object future, Throwable cause) {
    Failure failure = new Failure(cause);
    Collector.watch(future, failure);
    unread.add(failure);
    return failure;
  }

  /** What a task threw. */
  final class Failure implements Runnable {
    private final Throwable cause;

    private Failure(Throwable cause) {
      this.cause = cause;
    }

    Throwable read() {
      unread.remove(this);
      return cause;
    }

    @Override
    public void run() {
      if (unread.remove(this)) {
        reporter.warn("ran a task that failed, and nobody read its future", cause);
      }
    }
  }

  /** Holds the cleaner, whose thread starts when a task first fails. */
  private static final class Collector {
    private static @Nullable Cleaner cleaner;

    // Not a static initializer: one that could not start the thread would fail for good.
    static synchronized void watch(Object future, Failure failure) {
      if (cleaner == null) {
        cleaner = Cleaner.create();
      }
      cleaner.register(future, failure);
    }
  }
}
