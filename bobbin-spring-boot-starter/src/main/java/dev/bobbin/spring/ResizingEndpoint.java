package dev.bobbin.spring;

import static java.util.Objects.requireNonNullElse;

import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/** The endpoint of an application that allows resizing. */
final class ResizingEndpoint extends BobbinEndpoint {
  ResizingEndpoint(ApplicationPools pools) {
    super(pools);
  }

  /** Changes what is given. A bad request changes nothing. */
  @WriteOperation
  @SuppressWarnings("deprecation") // Boot 3.5 does not know an optional parameter by JSpecify's.
  synchronized Figures resize(
      @Selector String name,
      @org.springframework.lang.Nullable Integer minThreads,
      @org.springframework.lang.Nullable Integer maxThreads,
      @org.springframework.lang.Nullable Integer queueCapacity) {
    ThreadPool pool = pools.all().get(name);
    if (pool == null) {
      throw refusal("There is no pool of that name, only " + pools.all().keySet());
    }
    if (minThreads == null && maxThreads == null && queueCapacity == null) {
      throw refusal("Give minThreads, maxThreads or queueCapacity");
    }
    int capacity = requireNonNullElse(queueCapacity, pool.getQueueCapacity());
    if (capacity < 0) {
      throw refusal("queueCapacity: " + capacity + " is negative");
    }
    if (pool instanceof Scheduler && maxThreads != null) {
      throw refusal("A scheduler has a fixed size. Give minThreads alone");
    }
    setThreads(
        name,
        pool,
        requireNonNullElse(minThreads, pool.getCorePoolSize()),
        requireNonNullElse(maxThreads, pool.getMaximumPoolSize()));
    pool.setQueueCapacity(capacity);
    return Figures.of(pool);
  }

  private void setThreads(String name, ThreadPool pool, int min, int max) {
    ServerPool server = pools.servers().get(name);
    try {
      if (server != null) {
        server.checkMaxThreads().accept(max);
      }
      pool.resize(min, max);
    } catch (IllegalArgumentException | IllegalStateException refused) {
      throw refusal(String.valueOf(refused.getMessage()));
    }
  }

  private static InvalidEndpointRequestException refusal(String reason) {
    return new InvalidEndpointRequestException(reason, reason);
  }
}
