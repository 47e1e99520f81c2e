package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Reporter;
import java.lang.ref.Cleaner;
import java.lang.ref.SoftReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Logs each failure that nobody reads: when its future is collected, or the pool terminates. */
final class UnreadFailures {
  /** Its thread starts when a task first fails. */
  private static @Nullable Cleaner cleaner;

  private final Set<Watch> unread = ConcurrentHashMap.newKeySet();
  private final Reporter reporter;

  UnreadFailures(Reporter reporter) {
    this.reporter = reporter;
  }

  /** Returns what the future should keep in place of {@code cause}. */
  Failure watch(Object future, Throwable cause) {
    Watch watch = new Watch(cause);
    Failure failure = new Failure(cause, watch);
    watch.registration = cleaner().register(future, watch::logIfUnread);
    unread.add(watch);
    return failure;
  }

  void logAll() {
    unread.forEach(Watch::logIfUnread);
  }

  // Not a static initializer: one that could not start the thread would fail for good.
  private static synchronized Cleaner cleaner() {
    if (cleaner == null) {
      cleaner = Cleaner.create();
    }
    return cleaner;
  }

  /** What a task threw. */
  static final class Failure {
    final Throwable cause;
    private final Watch watch;

    private Failure(Throwable cause, Watch watch) {
      this.cause = cause;
      this.watch = watch;
    }

    Throwable read() {
      watch.end();
      return cause;
    }
  }

  /**
   * Outlives the future. The exception may refer to that future and so keep it for ever, which is
   * why it is held softly, beside a likeness that refers to nothing.
   */
  private final class Watch {
    private final SoftReference<Throwable> cause;
    private final Throwable likeness;
    volatile Cleaner.@Nullable Cleanable registration;

    Watch(Throwable thrown) {
      cause = new SoftReference<>(thrown);
      likeness = new Likeness(thrown);
    }

    void logIfUnread() {
      if (end()) {
        Throwable thrown = cause.get();
        reporter.warn(
            "ran a task that failed, and nobody read its future",
            thrown == null ? likeness : thrown);
      }
    }

    /** Returns whether this call was the first. */
    boolean end() {
      boolean first = unread.remove(this);
      if (first && registration != null) {
        registration.clean();
      }
      return first;
    }
  }

  private static final class Likeness extends Exception {
    private static final long serialVersionUID = 1;

    Likeness(Throwable original) {
      super(describe(original));
      setStackTrace(original.getStackTrace());
    }

    private static String describe(Throwable original) {
      try {
        return original.toString();
      } catch (RuntimeException brokenMessage) {
        return original.getClass().getName();
      }
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }
}
