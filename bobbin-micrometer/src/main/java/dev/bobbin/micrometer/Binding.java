package dev.bobbin.micrometer;

import dev.bobbin.PoolMonitor;
import dev.bobbin.ThreadPool;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * One pool's meters in one registry.
 *
 * <p>A registry that is asked for a meter twice gives the first one back. Unchecked, a pool that is
 * bound twice would time each task twice, and a new pool would show its forerunner's gauges.
 */
final class Binding {
  /** Guarded by this class's monitor. No binding refers to its registry, so that can go. */
  private static final Map<MeterRegistry, Map<Tags, Binding>> OPEN = new WeakHashMap<>();

  private final Meters meters;
  private final List<Meter.Id> ids;
  private final WeakReference<ThreadPool> pool;

  /** The pool keeps it alive. Weak here, as its timers may refer to their registry. */
  private final WeakReference<PoolMonitor> monitor;

  private Binding(Meters meters, List<Meter.Id> ids, ThreadPool pool, PoolMonitor monitor) {
    this.meters = meters;
    this.ids = ids;
    this.pool = new WeakReference<>(pool);
    this.monitor = new WeakReference<>(monitor);
  }

  static synchronized Binding open(MeterRegistry registry, ThreadPool pool, Meters meters) {
    Binding earlier = openIn(registry).get(meters.tags());
    if (earlier != null && earlier.pool.refersTo(pool) && earlier.meters.equals(meters)) {
      return earlier;
    }
    if (earlier != null) {
      if (!earlier.givesWayTo(pool)) {
        throw nameTaken(meters);
      }
      earlier.close(registry);
    }
    Binding binding = register(registry, pool, meters);
    openIn(registry).put(meters.tags(), binding);
    return binding;
  }

  private static Binding register(MeterRegistry registry, ThreadPool pool, Meters meters) {
    List<Meter.Id> ids = meters.ids(pool);
    if (ids.stream().anyMatch(id -> isInUse(registry, id))) {
      throw nameTaken(meters);
    }
    PoolMonitor monitor;
    try {
      monitor = meters.register(registry, pool);
    } catch (RuntimeException refusal) {
      ids.forEach(registry::removeByPreFilterId);
      throw refusal;
    }
    pool.addMonitor(monitor);
    return new Binding(meters, ids, pool, monitor);
  }

  /** Does nothing if another binding has taken this one's place. */
  void close(MeterRegistry registry) {
    synchronized (Binding.class) {
      if (!openIn(registry).remove(meters.tags(), this)) {
        return;
      }
      ThreadPool alive = pool.get();
      PoolMonitor added = monitor.get();
      if (alive != null && added != null) {
        alive.removeMonitor(added);
      }
      ids.forEach(registry::removeByPreFilterId);
    }
  }

  private boolean givesWayTo(ThreadPool next) {
    ThreadPool alive = pool.get();
    return alive == null || alive.isShutdown() || alive.equals(next);
  }

  private static Map<Tags, Binding> openIn(MeterRegistry registry) {
    return OPEN.computeIfAbsent(registry, first -> new HashMap<>());
  }

  private static boolean isInUse(MeterRegistry registry, Meter.Id id) {
    return registry.find(id.getName()).tags(id.getTags()).meter() != null;
  }

  private static IllegalStateException nameTaken(Meters meters) {
    return new IllegalStateException(
        ("The registry already has the meters of an executor named \"%s\". Shut that executor"
                + " down or remove its meters, or tell the two apart by a name or a tag.")
            .formatted(meters.name()));
  }
}
