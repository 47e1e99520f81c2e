package dev.bobbin.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskSchedulerBuilder;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.TaskExecutor;
import org.springframework.core.type.MethodMetadata;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Puts Bobbin into the executor and the scheduler that Boot has chosen to define. So Boot's own
 * conditions decide when an application's bean wins, or virtual threads do.
 */
final class BootExecutors implements BeanDefinitionRegistryPostProcessor {
  private static final String BOOTS_PACKAGE =
      TaskExecutionAutoConfiguration.class.getPackageName() + ".";

  static BobbinTaskExecutor executor(ThreadPoolTaskExecutorBuilder builder) {
    return builder.configure(new BobbinTaskExecutor());
  }

  static BobbinTaskScheduler scheduler(ThreadPoolTaskSchedulerBuilder builder) {
    return builder.configure(new BobbinTaskScheduler());
  }

  /** Defines a bean as the result of a static method, whose parameters are injected. */
  static RootBeanDefinition madeBy(Class<?> factory, String method) {
    RootBeanDefinition definition = new RootBeanDefinition(factory);
    definition.setUniqueFactoryMethodName(method);
    definition.setAutowireMode(AbstractBeanDefinition.AUTOWIRE_CONSTRUCTOR);
    return definition;
  }

  @Override
  public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
    replace(registry, "applicationTaskExecutor", ThreadPoolTaskExecutor.class, "executor");
    replace(registry, "taskScheduler", ThreadPoolTaskScheduler.class, "scheduler");
  }

  /**
   * With no {@code AsyncConfigurer}, plain {@code @Async} takes the only {@link TaskExecutor} there
   * is, even one that is no default candidate. A second such bean keeps it off a named pool.
   */
  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    String[] executors = beans.getBeanNamesForType(TaskExecutor.class, true, false);
    if (executors.length == 1
        && beans instanceof BeanDefinitionRegistry registry
        && NamedPools.isOne(registry, executors[0])) {
      RootBeanDefinition second = new RootBeanDefinition(SyncTaskExecutor.class);
      second.setDefaultCandidate(false);
      second.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
      registry.registerBeanDefinition("bobbinUnusedExecutor", second);
    }
  }

  private static void replace(
      BeanDefinitionRegistry registry, String name, Class<?> stockType, String method) {
    if (registry.containsBeanDefinition(name)
        && registry.getBeanDefinition(name) instanceof AnnotatedBeanDefinition stock
        && isBoots(stock.getFactoryMethodMetadata(), stockType)) {
      RootBeanDefinition bobbins = madeBy(BootExecutors.class, method);
      bobbins.setLazyInit(stock.isLazyInit());
      bobbins.setPrimary(stock.isPrimary());
      bobbins.setDependsOn(stock.getDependsOn());
      registry.removeBeanDefinition(name);
      registry.registerBeanDefinition(name, bobbins);
    }
  }

  private static boolean isBoots(@Nullable MethodMetadata method, Class<?> stockType) {
    return method != null
        && method.getDeclaringClassName().startsWith(BOOTS_PACKAGE)
        && method.getReturnTypeName().equals(stockType.getName());
  }
}
