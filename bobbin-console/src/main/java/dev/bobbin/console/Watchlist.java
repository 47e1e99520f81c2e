package dev.bobbin.console;

import dev.bobbin.ThreadPool;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Follows the pools as they come and go. Reading it takes no lock. */
final class Watchlist {
  private static final System.Logger LOG = System.getLogger(Watchlist.class.getPackageName());

  private volatile List<WatchedPool> watched = List.of();

  // Guarded by this object's monitor.
  private Supplier<List<ThreadPool>> livePools;
  private long lastId;

  Watchlist(Supplier<List<ThreadPool>> livePools) {
    this.livePools = livePools;
  }

  List<WatchedPool> all() {
    return watched;
  }

  Optional<WatchedPool> find(String id) {
    return watched.stream().filter(each -> each.id.equals(id)).findFirst();
  }

  /** Takes up new pools, lets go of those that have ended, and adds to the history of the rest. */
  synchronized void sample() {
    Map<ThreadPool, WatchedPool> earlier = new HashMap<>();
    watched.forEach(each -> earlier.put(each.pool, each));
    watched =
        livePools.get().stream()
            .distinct()
            .map(pool -> earlier.containsKey(pool) ? earlier.remove(pool) : watch(pool))
            .toList();
    earlier.values().forEach(WatchedPool::release);
    for (WatchedPool each : watched) {
      try {
        each.sample();
      } catch (RuntimeException failure) {
        // A user's queue or subclass threw. The other pools still get their turn.
        LOG.log(Level.DEBUG, "The console could not read a pool", failure);
      }
    }
  }

  private WatchedPool watch(ThreadPool pool) {
    return new WatchedPool(Long.toString(++lastId), pool);
  }

  synchronized void close() {
    livePools = List::of;
    sample();
  }
}
