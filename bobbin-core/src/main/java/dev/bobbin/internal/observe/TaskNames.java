package dev.bobbin.internal.observe;

import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.futures.Wrapper;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** Names a task after what its user wrote, and not after the future around that. */
final class TaskNames {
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
          } catch (NoSuchMethodException | LinkageError unknown) {
            return false;
          }
        }
      };

  private TaskNames() {}

  /** Calls the task's {@code toString}. For a task that is running, use a {@link TaskNamer}. */
  static String of(Object task) {
    Object body = Wrapper.innermost(task);
    try {
      if (namesItself(body)) {
        return shortened(body.toString().strip());
      }
    } catch (RuntimeException | LinkageError | StackOverflowError unnamed) {
      // A running task may be changing the state that its toString() reads. Use the class.
    }
    return withoutAsking(body);
  }

  static boolean namesItself(Object body) {
    return givenName(body) == null && NAMES_ITSELF.get(body.getClass());
  }

  static @Nullable String givenName(Object body) {
    return body instanceof TaskFuture<?> future ? future.name() : null;
  }

  /** Returns the name that it was given, or else that of its class. This runs no user code. */
  static String withoutAsking(Object body) {
    String given = givenName(body);
    if (given != null) {
      return shortened(given);
    }
    return shortened(body.getClass().getName().replaceFirst("\\$\\$Lambda.*", " (lambda)"));
  }

  private static String shortened(String name) {
    return name.length() <= LONGEST
        ? name
        : name.substring(0, name.offsetByCodePoints(LONGEST, -1)) + "…";
  }
}
