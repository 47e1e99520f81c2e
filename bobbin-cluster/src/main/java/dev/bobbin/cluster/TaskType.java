package dev.bobbin.cluster;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * A kind of task: its name, and the types that its argument and result have as JSON. Submitters and
 * workers need to agree only on the name and the JSON.
 *
 * @param <A> the argument
 * @param <R> the result, or {@code Void} for none
 */
@SuppressWarnings("UnusedTypeParameter") // They tie a submission to its handler.
public final class TaskType<A extends @Nullable Object, R extends @Nullable Object> {
  private final String name;
  final Type argument;
  final Type result;

  private TaskType(String name, Type argument, Type result) {
    this.name = Checks.name("type name", name);
    this.argument = requireNonNull(argument, "argument type is null");
    this.result = requireNonNull(result, "result type is null");
  }

  /** Describes a kind of task. */
  public static <A, R> TaskType<A, R> of(String name, Class<A> argument, Class<R> result) {
    return new TaskType<>(name, argument, result);
  }

  /**
   * Describes a kind of task with generic types, as in {@code new TypeReference<List<Row>>() {}}.
   */
  public static <A, R> TaskType<A, R> of(
      String name, TypeReference<A> argument, TypeReference<R> result) {
    return new TaskType<>(name, argument.getType(), result.getType());
  }

  /** Returns the name under which workers register a handler. */
  public String name() {
    return name;
  }

  @Override
  public String toString() {
    return name;
  }
}
