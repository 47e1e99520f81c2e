package dev.bobbin.spring;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** Defines a bean for each pool under {@code bobbin.pools}. */
final class NamedPools implements ImportBeanDefinitionRegistrar {
  private final Environment environment;
  private final BeanFactory beans;

  NamedPools(Environment environment, BeanFactory beans) {
    this.environment = environment;
    this.beans = beans;
  }

  /** It takes its decorators and its shutdown settings from Boot's builder, and nothing else. */
  static BobbinTaskExecutor executor(
      String name,
      BobbinProperties properties,
      ObjectProvider<ThreadPoolTaskExecutorBuilder> builders,
      BeanFactory beans) {
    BobbinTaskExecutor executor =
        builders
            .getIfUnique(ThreadPoolTaskExecutorBuilder::new)
            .customizers(List.of())
            .allowCoreThreadTimeOut(false)
            .threadNamePrefix(name + "-")
            .configure(new BobbinTaskExecutor());
    new PoolDeclaration(name, requireNonNull(declared(properties).get(name)))
        .applyTo(executor, beans);
    return executor;
  }

  static boolean isOne(BeanDefinitionRegistry registry, String beanName) {
    return registry.containsBeanDefinition(beanName)
        && NamedPools.class
            .getName()
            .equals(registry.getBeanDefinition(beanName).getBeanClassName());
  }

  @Override
  public void registerBeanDefinitions(
      AnnotationMetadata importer, BeanDefinitionRegistry registry) {
    for (String name : declared(StrictBinding.bind(environment)).keySet()) {
      checkName(name, registry);
      if (!isDeclaredByParent(name)) {
        RootBeanDefinition definition = BootExecutors.madeBy(NamedPools.class, "executor");
        definition.getConstructorArgumentValues().addIndexedArgumentValue(0, name);
        // Found only by its name, so it is never mistaken for the application's executor.
        definition.setDefaultCandidate(false);
        definition.setLazyInit(false);
        registry.registerBeanDefinition(name, definition);
      }
    }
  }

  private static void checkName(String name, BeanDefinitionRegistry registry) {
    // Spring would read others as an expression or a factory's prefix.
    if (!name.matches("[\\w-]+")) {
      throw badName(name, "A pool's name may have only letters, digits, '-' and '_'.");
    }
    if (registry.isBeanNameInUse(name)) {
      throw badName(name, "There is already a bean of that name. Rename one of them.");
    }
  }

  private static RuntimeException badName(String name, String why) {
    return new InvalidConfigurationPropertyValueException("bobbin.pools." + name, name, why);
  }

  /** A child context sees its parent's properties. */
  private boolean isDeclaredByParent(String name) {
    return beans.containsBean(name) && beans.isTypeMatch(name, BobbinTaskExecutor.class);
  }

  /**
   * Boot binds image-resize from a file and IMAGERESIZE from a variable as two entries, each with
   * the values of both. They are one pool, which keeps the spelling of the source that comes last.
   */
  private static Map<String, BobbinProperties.Pool> declared(BobbinProperties properties) {
    Map<String, String> spellings = new HashMap<>();
    properties.pools().keySet().forEach(name -> spellings.put(StrictBinding.letters(name), name));
    Map<String, BobbinProperties.Pool> pools = new LinkedHashMap<>();
    properties
        .pools()
        .forEach(
            (name, pool) -> pools.putIfAbsent(spellings.get(StrictBinding.letters(name)), pool));
    return pools;
  }
}
