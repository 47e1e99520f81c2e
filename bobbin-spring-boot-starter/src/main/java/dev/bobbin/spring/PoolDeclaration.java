package dev.bobbin.spring;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.Growth;
import dev.bobbin.Overflow;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.function.Supplier;
import org.springframework.beans.BeanInstantiationException;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.ClassUtils;

/** Checks one pool's properties, and names the property at fault. */
record PoolDeclaration(String name, BobbinProperties.Pool pool) {
  private static final Map<String, Supplier<Overflow>> POLICIES =
      Map.of(
          "abort", Overflow::abort,
          "discard", Overflow::discard,
          "discardoldest", Overflow::discardOldest,
          "callerruns", Overflow::callerRuns,
          "block", Overflow::block,
          "grow", Overflow::grow);

  private record Threads(int min, int max) {}

  void applyTo(BobbinTaskExecutor executor) {
    Threads threads = threads();
    checkAtLeast("queue-capacity", pool.queueCapacity(), 0);
    if (pool.growth() == Growth.QUEUE_FIRST
        && pool.queueCapacity() == Integer.MAX_VALUE
        && threads.max() > Math.max(1, threads.min())) {
      throw invalid(
          "growth",
          "queue-first",
          "An unbounded queue never fills, so max-threads is never reached. Lower queue-capacity.");
    }
    executor.setCorePoolSize(threads.min());
    executor.setMaxPoolSize(threads.max());
    executor.setQueueCapacity(pool.queueCapacity());
    executor.setGrowth(pool.growth());
    executor.setKeepAliveNanos(keepAliveNanos());
    executor.setRejectedExecutionHandler(handler());
  }

  private Threads threads() {
    Integer min = pool.minThreads();
    Integer max = pool.maxThreads();
    if (min == null && max == null) {
      int fixed = requireNonNullElse(pool.threads(), Runtime.getRuntime().availableProcessors());
      checkAtLeast("threads", fixed, 1);
      return new Threads(fixed, fixed);
    }
    if (pool.threads() != null) {
      throw invalid(
          "threads",
          pool.threads(),
          "It contradicts min-threads and max-threads. Set it or those.");
    }
    int least = requireNonNullElse(min, 0);
    int most = requireNonNullElse(max, least);
    checkAtLeast("min-threads", least, max == null ? 1 : 0);
    checkAtLeast("max-threads", most, 1);
    if (least > most) {
      throw invalid("min-threads", least, "It exceeds max-threads, which is " + most + ".");
    }
    return new Threads(least, most);
  }

  private long keepAliveNanos() {
    Duration idle = keepAlive();
    if (idle.isNegative()) {
      throw invalid("keep-alive", pool.keepAlive(), "It is negative. To keep idle threads, use 0.");
    }
    return idle.isZero() ? Long.MAX_VALUE : NANOSECONDS.convert(idle);
  }

  /** Boot's binding of a duration refuses a space, even at the end of a line. */
  private Duration keepAlive() {
    String text = pool.keepAlive().strip().replaceAll("\\s+(?=\\p{Alpha})", "");
    try {
      return DurationStyle.detectAndParse(text, ChronoUnit.SECONDS);
    } catch (IllegalArgumentException malformed) {
      throw invalid("keep-alive", pool.keepAlive(), "Write a duration such as 30s, 5m or PT30S.");
    }
  }

  private RejectedExecutionHandler handler() {
    String text = pool.overflow().strip();
    Supplier<Overflow> policy = POLICIES.get(StrictBinding.letters(text));
    if (policy != null) {
      return policy.get();
    }
    try {
      Class<?> type = ClassUtils.forName(text, null);
      if (!RejectedExecutionHandler.class.isAssignableFrom(type)) {
        throw invalid("overflow", text, "That class is not a RejectedExecutionHandler.");
      }
      return BeanUtils.instantiateClass(type, RejectedExecutionHandler.class);
    } catch (ClassNotFoundException | LinkageError unknown) {
      throw invalid(
          "overflow",
          text,
          "Use abort, discard, discard-oldest, caller-runs, block, grow, or the full name of a"
              + " RejectedExecutionHandler class. As a class it gave "
              + unknown);
    } catch (BeanInstantiationException unmade) {
      throw invalid(
          "overflow",
          text,
          "It needs a constructor without parameters that works. " + unmade.getMostSpecificCause());
    }
  }

  private void checkAtLeast(String key, int value, int least) {
    if (value < least) {
      throw invalid(key, value, "It must be at least " + least + ".");
    }
  }

  private InvalidConfigurationPropertyValueException invalid(String key, Object value, String why) {
    return new InvalidConfigurationPropertyValueException(
        "bobbin.pools." + name + "." + key, value, why);
  }
}
