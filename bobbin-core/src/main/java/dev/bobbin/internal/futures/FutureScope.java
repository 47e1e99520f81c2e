package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.Spinner;
import java.lang.ref.Cleaner;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the futures of one pool share. It refers to neither the pool nor any future. */
public final class FutureScope {
  public final NestedRuns nestedRuns = new NestedRuns();

  final Spinner spinner = new Spinner();
  final Reporter reporter;

  private final Set<Failure> unread = ConcurrentHashMap.newKeySet();

  public FutureScope(Reporter reporter) {
    this.reporter = reporter;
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
