package dev.bobbin.internal.support;

/** Tells, for any class, whether it overrides one public method of a class that it extends. */
public final class Overrides extends ClassValue<Boolean> {
  private final Class<?> base;
  private final String method;
  private final Class<?>[] parameters;

  public Overrides(Class<?> base, String method, Class<?>... parameters) {
    this.base = base;
    this.method = method;
    this.parameters = parameters.clone();
  }

  @Override
  protected Boolean computeValue(Class<?> type) {
    try {
      return type.getMethod(method, parameters).getDeclaringClass() != base;
    } catch (NoSuchMethodException | LinkageError unknown) {
      return true;
    }
  }
}
