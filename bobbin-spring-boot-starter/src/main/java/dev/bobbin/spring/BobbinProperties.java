package dev.bobbin.spring;

import dev.bobbin.Growth;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code bobbin}.
 *
 * @param pools Named pools. Each is a bean of that name, for a qualifier or for Async.
 * @param propagateMdc Whether each task runs under the MDC of the thread that submitted it.
 * @param server The embedded web server.
 */
@ConfigurationProperties("bobbin")
public record BobbinProperties(
    @DefaultValue Map<String, Pool> pools,
    @DefaultValue("false") boolean propagateMdc,
    @DefaultValue Server server) {

  /**
   * One named pool.
   *
   * @param threads Fixed number of threads. The default is one for each processor.
   * @param minThreads Threads that stay when idle. With max-threads alone, none do.
   * @param maxThreads Most threads that the pool may have. The default is min-threads.
   * @param queueCapacity Tasks that may wait for a thread. 0 is hand-off only.
   * @param keepAlive How long a thread above the minimum stays idle, as in 30s or PT30S. 0 means
   *     never retire. A bare number is in seconds.
   * @param growth Whether a busy pool first adds threads, or first fills its queue.
   * @param overflow What a full pool does: abort, discard, discard-oldest, caller-runs, block,
   *     grow, or the class name of a RejectedExecutionHandler.
   * @param maxQueueWait The pool counts as full when a new task would wait longer than this, as in
   *     200ms or PT0.2S. A bare number is in seconds.
   * @param rateLimit Most tasks that may start in any window, as in 50/s or 1000/5m.
   * @param groupBy Name of a Supplier bean that gives each task's group, such as the caller's
   *     tenant. Groups take turns.
   * @param groupLimits Limits for each group of tasks.
   * @param workStealing Whether each thread has a queue for the tasks that it submits, from which
   *     idle threads steal.
   */
  public record Pool(
      @Nullable Integer threads,
      @Nullable Integer minThreads,
      @Nullable Integer maxThreads,
      @DefaultValue("100000") int queueCapacity,
      @DefaultValue("60s") String keepAlive,
      @DefaultValue("threads-first") Growth growth,
      @DefaultValue("abort") String overflow,
      @Nullable String maxQueueWait,
      @Nullable String rateLimit,
      @Nullable String groupBy,
      @DefaultValue GroupLimits groupLimits,
      @DefaultValue("false") boolean workStealing) {}

  /**
   * Limits for each group of a named pool's tasks.
   *
   * @param running Tasks of one group that may run at once. The default is no limit.
   * @param queued Tasks of one group that may wait. The default is no limit.
   */
  public record GroupLimits(@Nullable Integer running, @Nullable Integer queued) {}

  /**
   * The embedded web server.
   *
   * @param enabled Whether Tomcat or Jetty serves requests on a Bobbin pool, sized by the server's
   *     own thread settings.
   */
  public record Server(@DefaultValue("false") boolean enabled) {}
}
