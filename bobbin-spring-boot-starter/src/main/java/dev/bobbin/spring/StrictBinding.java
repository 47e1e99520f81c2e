package dev.bobbin.spring;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Binds {@link BobbinProperties}, and fails on a key that nothing reads. */
final class StrictBinding extends NoUnboundElementsBindHandler {
  private static final ConfigurationPropertyName POOLS =
      ConfigurationPropertyName.of("bobbin.pools");

  private final Set<String> bound = new HashSet<>();

  private StrictBinding() {
    super(BindHandler.DEFAULT, source -> !isEnvironment(source));
  }

  static BobbinProperties bind(Environment environment) {
    return Binder.get(environment)
        .bindOrCreate("bobbin", Bindable.of(BobbinProperties.class), new StrictBinding());
  }

  /** Returns a name without what differs between its spellings: letter case and separators. */
  static String letters(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_.\\s]", "");
  }

  @Override
  public @Nullable Object onSuccess(
      ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
    bound.add(letters(name.toString()));
    return super.onSuccess(name, target, context, result);
  }

  @Override
  public void onFinish(
      ConfigurationPropertyName name,
      Bindable<?> target,
      BindContext context,
      @Nullable Object result)
      throws Exception {
    super.onFinish(name, target, context, result);
    if (context.getDepth() == 0) {
      context.getSources().forEach(this::checkVariables);
    }
  }

  /**
   * Boot's check takes QUEUE_CAPACITY for a misspelling, though it binds. And only the variables of
   * pools are surely ours: Kubernetes sets BOBBIN_PORT for a service of that name.
   */
  private void checkVariables(ConfigurationPropertySource source) {
    if (isEnvironment(source) && source instanceof IterableConfigurationPropertySource variables) {
      Set<ConfigurationProperty> unbound =
          variables.stream()
              .filter(name -> POOLS.isAncestorOf(name) && !bound.contains(letters(name.toString())))
              .map(name -> requireNonNull(variables.getConfigurationProperty(name)))
              .collect(Collectors.toSet());
      if (!unbound.isEmpty()) {
        throw new UnboundConfigurationPropertiesException(unbound);
      }
    }
  }

  private static boolean isEnvironment(ConfigurationPropertySource source) {
    return source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
  }
}
