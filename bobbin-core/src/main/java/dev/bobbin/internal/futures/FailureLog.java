package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Reporter;
import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Logs one pool's failures that nobody read. It keeps and logs some of them in full, as samples,
 * and only counts the rest. So neither its memory nor the log grows with their rate.
 */
final class FailureLog {
  /** How many samples a pool keeps of one class of exception, and logs in one minute. */
  private static final int MOST_SAMPLES = 100;

  /** For all pools together, as a program may create any number of them. About 3 MB. */
  private static final int MOST_SAMPLES_IN_THE_JVM = 2_000;

  /** Past those limits, a pool still takes one sample this often, up to twice the JVM's limit. */
  private static final long SAMPLE_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final long MINUTE_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final AtomicInteger SAMPLES_IN_THE_JVM = new AtomicInteger();

  private final Reporter reporter;

  // Guarded by this object's monitor.
  private final Queue<Sample> toLogInFull = new ArrayDeque<>(0);
  private final Map<String, Long> countsByType = new TreeMap<>();
  private final Map<String, Integer> samplesByType = new TreeMap<>();
  private @Nullable Sample oneOfTheCounted;
  private long sampledAt = System.nanoTime() - SAMPLE_PAUSE_NANOS;
  private int loggedThisMinute;
  private long minuteStart;

  FailureLog(Reporter reporter) {
    this.reporter = reporter;
  }

  /** Returns a sample of a new failure, or null if there are enough. */
  @Nullable Sample sample(Throwable failure, @Nullable String taskName) {
    return wantsSample(failure.getClass().getName()) ? new Sample(failure, taskName) : null;
  }

  private synchronized boolean wantsSample(String type) {
    long now = System.nanoTime();
    int inTheJvm = SAMPLES_IN_THE_JVM.get();
    boolean wanted =
        now - sampledAt >= SAMPLE_PAUSE_NANOS
            ? inTheJvm < 2 * MOST_SAMPLES_IN_THE_JVM
            : inTheJvm < MOST_SAMPLES_IN_THE_JVM
                && samplesByType.getOrDefault(type, 0) < MOST_SAMPLES;
    if (wanted) {
      samplesByType.merge(type, 1, Integer::sum);
      SAMPLES_IN_THE_JVM.incrementAndGet();
      sampledAt = now;
    }
    return wanted;
  }

  /** Call this for a failure that has been read, or is being reported. */
  synchronized void release(String type, @Nullable Sample sample) {
    if (sample != null) {
      SAMPLES_IN_THE_JVM.decrementAndGet();
      samplesByType.computeIfPresent(type, (_, kept) -> kept == 1 ? null : kept - 1);
    }
  }

  /** Call this for a failure that nobody can read any more. */
  synchronized void add(String type, @Nullable Sample sample) {
    long now = System.nanoTime();
    if (loggedThisMinute == 0 || (now - minuteStart >= MINUTE_NANOS && toLogInFull.isEmpty())) {
      minuteStart = now;
      loggedThisMinute = 0;
    }
    if (sample != null && loggedThisMinute < MOST_SAMPLES) {
      toLogInFull.add(sample);
      SAMPLES_IN_THE_JVM.incrementAndGet();
      loggedThisMinute++;
    } else {
      countsByType.merge(type, 1L, Long::sum);
      oneOfTheCounted = sample == null ? oneOfTheCounted : sample;
    }
  }

  /** Logs what has been added: a line for each sample, and one for all the rest. */
  void write() {
    for (Sample sample; (sample = nextInFull()) != null; ) {
      SAMPLES_IN_THE_JVM.decrementAndGet();
      String task =
          sample.taskName == null ? "a task" : "a task, " + Reporter.quote(sample.taskName) + ",";
      reporter.alert("ran " + task + " that failed, and nobody read its future", sample.failure());
    }
    Map<String, Long> counts;
    Sample sample;
    synchronized (this) {
      counts = new TreeMap<>(countsByType);
      sample = oneOfTheCounted;
      countsByType.clear();
      oneOfTheCounted = null;
    }
    if (!counts.isEmpty()) {
      reporter.alert(summary(counts), sample == null ? null : sample.failure());
    }
  }

  private synchronized @Nullable Sample nextInFull() {
    return toLogInFull.poll();
  }

  private static String summary(Map<String, Long> counts) {
    return "ran %s more tasks that failed, and nobody read their futures: %s"
        .formatted(
            counts.values().stream().mapToLong(Long::longValue).sum(),
            counts.entrySet().stream()
                .map(count -> count.getValue() + " with " + count.getKey())
                .collect(Collectors.joining(", ")));
  }

  /**
   * A failure that outlives its future. The exception may refer to that future and so keep it for
   * ever, which is why it is held softly, beside a copy that refers to nothing.
   */
  static final class Sample {
    private final SoftReference<Throwable> original;
    private final Throwable copy;
    private final @Nullable String taskName;

    private Sample(Throwable failure, @Nullable String taskName) {
      this.taskName = taskName;
      original = new SoftReference<>(failure);
      copy = new Copy(failure);
    }

    private Throwable failure() {
      Throwable failure = original.get();
      return failure == null ? copy : failure;
    }
  }

  /** An exception's text and stack trace. */
  private static final class Copy extends Exception {
    private static final long serialVersionUID = 1;

    Copy(Throwable original) {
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
