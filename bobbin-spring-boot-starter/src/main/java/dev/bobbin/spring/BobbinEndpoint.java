package dev.bobbin.spring;

import dev.bobbin.PoolStats;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** Shows the application's pools in the Actuator. */
@Endpoint(id = "bobbin", defaultAccess = Access.READ_ONLY)
class BobbinEndpoint {
  final ApplicationPools pools;

  record Overview(Map<String, Figures> pools) implements OperationResponseBody {}

  record Figures(int minThreads, int maxThreads, PoolStats stats) implements OperationResponseBody {
    static Figures of(ThreadPool pool) {
      // Spring's scheduler states a maximum that it never uses.
      int max =
          pool instanceof Scheduler
              ? Math.max(1, pool.getCorePoolSize())
              : pool.getMaximumPoolSize();
      return new Figures(pool.getCorePoolSize(), max, pool.stats());
    }
  }

  BobbinEndpoint(ApplicationPools pools) {
    this.pools = pools;
  }

  @ReadOperation
  Overview pools() {
    Map<String, Figures> figures = new LinkedHashMap<>();
    pools.all().forEach((name, pool) -> figures.put(name, Figures.of(pool)));
    return new Overview(figures);
  }

  @ReadOperation
  @Nullable Figures pool(@Selector String name) {
    ThreadPool pool = pools.all().get(name);
    return pool == null ? null : Figures.of(pool);
  }
}
