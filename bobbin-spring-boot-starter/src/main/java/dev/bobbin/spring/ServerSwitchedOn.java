package dev.bobbin.spring;

import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Reads the switch as it is bound. Boot's condition would take "on" or "true " for off. */
final class ServerSwitchedOn implements Condition {
  @Override
  public boolean matches(ConditionContext context, AnnotatedTypeMetadata annotated) {
    return StrictBinding.bind(context.getEnvironment()).server().enabled();
  }
}
