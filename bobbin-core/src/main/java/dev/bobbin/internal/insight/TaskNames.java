package dev.bobbin.internal.insight;

import dev.bobbin.internal.futures.Wrapper;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** Names a task after what its user wrote, and not after the future around that. */
public final class TaskNames {
  private static final int LONGEST = 200;

  private static final ClassValue<Boolean> NAMES_ITSELF =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          try {
            Method toString = type.getMethod("toString");
            // A task that is stuck may hold its own monitor.
            return toString.getDeclaringClass() != Object.class
                && !Modifier.isSynchronized(toString.getModifiers());
          } catch (NoSuchMethodException impossible) {
            throw new AssertionError("Every object has a toString()", impossible);
          }
        }
      };

  private TaskNames() {}

  public static String of(Object task) {
    Object body = Wrapper.innermost(task);
    String name = nameOf(body);
    return name.length() <= LONGEST
        ? name
        : name.substring(0, name.offsetByCodePoints(LONGEST, -1)) + "…";
  }

  private static String nameOf(Object body) {
    try {
      if (NAMES_ITSELF.get(body.getClass())) {
        return body.toString().strip();
      }
    } catch (RuntimeException | LinkageError | StackOverflowError unnamed) {
      // It is running, and may be changing what it would print.
    }
    return body.getClass().getName().replaceFirst("\\$\\$Lambda.*", " (lambda)");
  }
}
