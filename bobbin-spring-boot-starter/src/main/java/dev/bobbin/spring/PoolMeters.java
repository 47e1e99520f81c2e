package dev.bobbin.spring;

import dev.bobbin.micrometer.PoolMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;

/** Gives each executor and scheduler the meters that Boot would, and Bobbin's own. */
final class PoolMeters implements ApplicationListener<ContextRefreshedEvent> {
  private static final Log LOG = LogFactory.getLog(PoolMeters.class);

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
    MeterBinder boots = new ExecutorServiceMetrics(bean.pool(), bean.name(), Tags.empty());
    MeterRegistry trial = new SimpleMeterRegistry();
    boots.bindTo(trial);
    trial.forEachMeter(meter -> registry.removeByPreFilterId(meter.getId()));
    try {
      new PoolMetrics(bean.pool(), Tag.of("name", bean.name())).withoutTiming().bindTo(registry);
    } catch (IllegalStateException nameTaken) {
      // Boot starts with a name that is used twice, so this must too.
      LOG.warn("A pool has only Boot's meters. " + nameTaken.getMessage());
      boots.bindTo(registry);
    }
  }
}
