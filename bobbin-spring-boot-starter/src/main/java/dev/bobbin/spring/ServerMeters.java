package dev.bobbin.spring;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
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

  /** The gauges look the pool up at each reading, as a restarted server may have a new one. */
  private void bind(String name, MeterRegistry registry) {
    // Tomcat reports -1 here.
    Gauge max =
        registry.find("tomcat.threads.config.max").tag("name", server(name).pool().name()).gauge();
    if (max != null) {
      registry.remove(max);
      Gauge.builder(max.getId().getName(), () -> server(name).pool().getMaximumPoolSize())
          .tags(max.getId().getTags())
          .baseUnit(max.getId().getBaseUnit())
          .register(registry);
    }
    if (name.equals(ApplicationPools.JETTY)) {
      Gauge.builder("jetty.threads.busy", () -> server(name).busyThreads().getAsInt())
          .description("Threads that are running a job")
          .register(registry);
      Gauge.builder("jetty.threads.jobs", () -> server(name).pool().getQueueSize())
          .description("Jobs that wait for a thread")
          .register(registry);
    }
  }

  private ServerPool server(String name) {
    return requireNonNull(pools.servers().get(name));
  }
}
