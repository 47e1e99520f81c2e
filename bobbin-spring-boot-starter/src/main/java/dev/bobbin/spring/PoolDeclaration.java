package dev.bobbin.spring;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.Growth;
import dev.bobbin.Overflow;
import dev.bobbin.ThreadPoolBuilder;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.beans.BeanInstantiationException;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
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

  private static final Pattern RATE =
      Pattern.compile("(?<starts>[1-9]\\d{0,8})\\s*(?:/|per)\\s*(?<window>.+)");

  /** The windows that may be written as a unit alone. */
  private static final Map<String, String> UNITS =
      Map.of(
          "ms", "1ms",
          "s", "1s",
          "second", "1s",
          "m", "1m",
          "minute", "1m",
          "h", "1h",
          "hour", "1h",
          "d", "1d",
          "day", "1d");

  private record Threads(int min, int max) {}

  void applyTo(BobbinTaskExecutor executor, BeanFactory beans) {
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
    executor.configure(builder -> builder.growth(pool.growth()));
    executor.setKeepAliveNanos(keepAliveNanos());
    executor.setRejectedExecutionHandler(handler());
    if (pool.workStealing()) {
      executor.configure(ThreadPoolBuilder::workStealing);
    }
    applyMaxQueueWait(executor);
    applyRateLimit(executor);
    applyGroupLimits(executor);
    applyGroupBy(executor, beans);
  }

  private void applyMaxQueueWait(BobbinTaskExecutor executor) {
    String text = pool.maxQueueWait();
    if (text != null && !text.isBlank()) {
      Duration limit =
          parseDuration(text)
              .filter(Duration::isPositive)
              .orElseThrow(() ->
                  invalid(
                      "max-queue-wait", text, "Write a positive duration such as 200ms or PT2S."));
      executor.configure(builder -> builder.maxQueueWait(limit));
    }
  }

  private void applyRateLimit(BobbinTaskExecutor executor) {
    String text = pool.rateLimit();
    if (text != null && !text.isBlank()) {
      Supplier<RuntimeException> malformed =
          () ->
              invalid(
                  "rate-limit",
                  text,
                  "Write 1 to 999999999 starts and a positive window, such as 50/s or 1000/5m.");
      Matcher rate = RATE.matcher(text.strip().toLowerCase(Locale.ROOT));
      if (!rate.matches()) {
        throw malformed.get();
      }
      int starts = Integer.parseInt(rate.group("starts"));
      String window = rate.group("window");
      Duration per =
          parseDuration(UNITS.getOrDefault(window, window))
              .filter(Duration::isPositive)
              .orElseThrow(malformed);
      executor.configure(builder -> builder.rateLimit(starts, per));
    }
  }

  private void applyGroupLimits(BobbinTaskExecutor executor) {
    int running = requireNonNullElse(pool.groupLimits().running(), Integer.MAX_VALUE);
    int queued = requireNonNullElse(pool.groupLimits().queued(), Integer.MAX_VALUE);
    checkAtLeast("group-limits.running", running, 1);
    checkAtLeast("group-limits.queued", queued, 0);
    executor.configure(builder -> builder.groupLimits(running, queued));
  }

  private void applyGroupBy(BobbinTaskExecutor executor, BeanFactory beans) {
    String text = pool.groupBy();
    if (text != null && !text.isBlank()) {
      String bean = text.strip();
      if (!beans.containsBean(bean) || !(beans.getBean(bean) instanceof Supplier<?> group)) {
        throw invalid("group-by", text, "There is no Supplier bean of that name.");
      }
      executor.setGroupBy(group);
    }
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
    Duration idle =
        parseDuration(pool.keepAlive())
            .orElseThrow(() ->
                invalid(
                    "keep-alive", pool.keepAlive(), "Write a duration such as 30s, 5m or PT30S."));
    if (idle.isNegative()) {
      throw invalid("keep-alive", pool.keepAlive(), "It is negative. To keep idle threads, use 0.");
    }
    return idle.isZero() ? Long.MAX_VALUE : NANOSECONDS.convert(idle);
  }

  /** Boot's binding of a duration refuses a space, even at the end of a line. */
  private static Optional<Duration> parseDuration(String typed) {
    String text = typed.strip().replaceAll("\\s+(?=\\p{Alpha})", "");
    try {
      return Optional.of(DurationStyle.detectAndParse(text, ChronoUnit.SECONDS));
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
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
