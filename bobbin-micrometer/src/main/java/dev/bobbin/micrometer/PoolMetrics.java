package dev.bobbin.micrometer;

import static java.util.Objects.requireNonNull;

import dev.bobbin.ThreadPool;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;

/**
 * Shows a pool in Micrometer, under the {@code executor.*} names that Micrometer gives the JDK's
 * pools. Tasks are submitted to the pool itself: there is no wrapper.
 *
 * <pre>{@code
 * PoolMetrics metrics = PoolMetrics.bind(registry, pool);
 * }</pre>
 *
 * <p>Neither this object nor the meters keep the pool from being collected.
 */
public final class PoolMetrics implements MeterBinder, AutoCloseable {
  private final WeakReference<ThreadPool> pool;
  private final Meters meters;

  /** Guarded by this object's monitor. */
  private final Map<MeterRegistry, Binding> bindings = new HashMap<>();

  /**
   * Describes a pool's meters, for {@link #bindTo} to register.
   *
   * @param tags are added to each meter. One called {@code name} replaces the pool's name
   */
  public PoolMetrics(ThreadPool pool, Tag... tags) {
    this(new WeakReference<>(pool), new Meters(withName(pool, tags), /* timing= */ true));
  }

  private PoolMetrics(WeakReference<ThreadPool> pool, Meters meters) {
    this.pool = pool;
    this.meters = meters;
  }

  private static Tags withName(ThreadPool pool, Tag... tags) {
    requireNonNull(pool, "pool is null");
    for (Tag tag : requireNonNull(tags, "tags is null")) {
      requireNonNull(tag, "a tag is null");
    }
    // Tags sorts the array that it is given.
    return Tags.of("name", pool.name()).and(tags.clone());
  }

  /** Describes a pool's meters and {@linkplain #bindTo registers} them. */
  public static PoolMetrics bind(MeterRegistry registry, ThreadPool pool, Tag... tags) {
    PoolMetrics metrics = new PoolMetrics(pool, tags);
    metrics.bindTo(registry);
    return metrics;
  }

  /**
   * Returns a binder, not yet bound, that leaves out the meters which cost something for each task:
   * the two timers, and a scheduler's counts of what was scheduled.
   */
  public PoolMetrics withoutTiming() {
    return new PoolMetrics(pool, new Meters(meters.tags(), /* timing= */ false));
  }

  /**
   * Registers the meters. Doing so again for the same pool changes nothing. They take the place of
   * those of an earlier pool with the same name and tags, if that pool has been shut down.
   *
   * @throws IllegalStateException if another executor has this name and these tags in the registry
   */
  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    requireNonNull(registry, "registry is null");
    ThreadPool alive = pool.get();
    if (alive != null) {
      bindings.put(registry, Binding.open(registry, alive, meters));
    }
  }

  /** Removes the meters from each registry, and stops timing tasks. The pool runs on. */
  @Override
  public synchronized void close() {
    bindings.forEach((registry, binding) -> binding.close(registry));
    bindings.clear();
  }
}
