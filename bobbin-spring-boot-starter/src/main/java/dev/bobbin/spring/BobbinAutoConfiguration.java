package dev.bobbin.spring;

import io.micrometer.core.instrument.MeterRegistry;
import org.apache.catalina.connector.Connector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/**
 * Runs Boot's executor and scheduler on Bobbin, and adds what {@link BobbinProperties} asks for.
 * Name it in {@code spring.autoconfigure.exclude} to switch the starter off.
 */
@AutoConfiguration(
    after = {TaskExecutionAutoConfiguration.class, TaskSchedulingAutoConfiguration.class})
@EnableConfigurationProperties(BobbinProperties.class)
@Import(NamedPools.class)
public final class BobbinAutoConfiguration {
  BobbinAutoConfiguration() {}

  @Bean
  static BootExecutors bobbinBootExecutors() {
    return new BootExecutors();
  }

  @Bean(ApplicationPools.BEAN_NAME)
  ApplicationPools bobbinPools(BobbinProperties properties) {
    return new ApplicationPools(properties.propagateMdc());
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Metrics {
    @Bean
    PoolMeters bobbinPoolMeters(ApplicationPools pools, ObjectProvider<MeterRegistry> registry) {
      return new PoolMeters(pools, registry);
    }

    @Bean
    ServerMeters bobbinServerMeters(
        ApplicationPools pools, ObjectProvider<MeterRegistry> registry) {
      return new ServerMeters(pools, registry);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static class Actuator {
    /** Only this endpoint's own key counts: a default for all endpoints does not allow resizing. */
    @Bean
    @ConditionalOnAvailableEndpoint(BobbinEndpoint.class)
    @ConditionalOnProperty(name = "management.endpoint.bobbin.access", havingValue = "unrestricted")
    ResizingEndpoint bobbinResizingEndpoint(ApplicationPools pools) {
      return new ResizingEndpoint(pools);
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    @ConditionalOnMissingBean
    BobbinEndpoint bobbinEndpoint(ApplicationPools pools) {
      return new BobbinEndpoint(pools);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({Connector.class, WebServerFactory.class})
  @Conditional(ServerSwitchedOn.class)
  static class OnTomcat {
    @Bean
    TomcatSwitch bobbinTomcatSwitch(ApplicationPools pools) {
      return new TomcatSwitch(pools);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({QueuedThreadPool.class, WebServerFactory.class})
  @Conditional(ServerSwitchedOn.class)
  static class OnJetty {
    @Bean
    JettySwitch bobbinJettySwitch(ApplicationPools pools, Environment environment) {
      return new JettySwitch(pools, environment);
    }
  }
}
