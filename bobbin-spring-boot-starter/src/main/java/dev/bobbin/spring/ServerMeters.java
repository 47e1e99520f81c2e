package dev.bobbin.spring;

import static java.util.Objects.requireNonNull;

import dev.bobbin.ThreadPool;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.ToIntFunction;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationListener;

/** Supplies the gauges that Tomcat and Jetty have only for pools of their own. */
final class ServerMeters implements ApplicationListener<ApplicationReadyEvent> {
  private final ApplicationPools pools;
  private final ObjectProvider<MeterRegistry> registries;

  ServerMeters(ApplicationPools pools, ObjectProvider<MeterRegistry> registries) {
    this.pools = pools;
    this.registries = registries;
  }

  /** Boot binds a server's meters just before this event. */
  @Override
  public void onApplicationEvent(ApplicationReadyEvent event) {
    if (pools.isOwn(event.getApplicationContext())) {
      registries.ifUnique(
          registry -> pools.servers().keySet().forEach(name -> bind(name, registry)));
    }
  }

  private void bind(String server, MeterRegistry registry) {
    // Tomcat reports -1 here.
    Gauge max = registry.find("tomcat.threads.config.max").tag("name", pool(server).name()).gauge();
    if (max != null) {
      registry.remove(max);
      gauge(max.getId().getName(), server, ThreadPool::getMaximumPoolSize)
          .tags(max.getId().getTags())
          .baseUnit(max.getId().getBaseUnit())
          .register(registry);
    }
    if (server.equals(ApplicationPools.JETTY)) {
      gauge("jetty.threads.busy", server, ThreadPool::getActiveCount)
          .description("Threads that are running a job")
          .register(registry);
      gauge("jetty.threads.jobs", server, ThreadPool::getQueueSize)
          .description("Jobs that wait for a thread")
          .register(registry);
    }
  }

  /** Looks the pool up at each reading, as a server that is restarted gets a new one. */
  private Gauge.Builder<?> gauge(String name, String server, ToIntFunction<ThreadPool> figure) {
    return Gauge.builder(name, () -> figure.applyAsInt(pool(server)));
  }

  private ThreadPool pool(String server) {
    return requireNonNull(pools.servers().get(server)).pool();
  }
}
