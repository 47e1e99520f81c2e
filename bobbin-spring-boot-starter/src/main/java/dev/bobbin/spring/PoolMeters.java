package dev.bobbin.spring;

import dev.bobbin.micrometer.PoolMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/** Gives each executor and scheduler the meters that Boot would, and Bobbin's own. */
final class PoolMeters implements ApplicationListener<ContextRefreshedEvent> {
  private final ApplicationPools pools;
  private final ObjectProvider<MeterRegistry> registries;

  PoolMeters(ApplicationPools pools, ObjectProvider<MeterRegistry> registries) {
    this.pools = pools;
    this.registries = registries;
  }

  @Override
  public void onApplicationEvent(ContextRefreshedEvent event) {
    if (pools.isOwn(event.getApplicationContext())) {
      registries.ifUnique(registry -> pools.beans().forEach(bean -> bind(bean, registry)));
    }
  }

  private void bind(PoolBean bean, MeterRegistry registry) {
    // Boot has bound the executors already, and PoolMetrics refuses a name that is taken.
    MeterRegistry boots = new SimpleMeterRegistry();
    new ExecutorServiceMetrics(bean.pool(), bean.name(), Tags.empty()).bindTo(boots);
    boots.forEachMeter(meter -> registry.removeByPreFilterId(meter.getId()));

    new PoolMetrics(bean.pool(), Tag.of("name", bean.name())).withoutTiming().bindTo(registry);
  }
}
