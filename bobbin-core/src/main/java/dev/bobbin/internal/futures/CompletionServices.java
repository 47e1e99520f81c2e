package dev.bobbin.internal.futures;

import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Finds the future inside a task of an {@link ExecutorCompletionService}, so that dropping the task
 * can end it.
 *
 * <p>That service asks the pool's {@code newTaskFor} for a future, and then executes a wrapper that
 * hides it. Both calls come from one thread, one after the other, which is how the two are paired.
 */
public final class CompletionServices {
  private static final ThreadLocal<@Nullable TaskFuture<?>> JUST_MADE = new ThreadLocal<>();

  /**
   * Maps a wrapper to its future, where it cannot be replaced by a {@link Pair}. Using this map
   * triples the cost of a task.
   */
  private static final Map<Runnable, WeakReference<TaskFuture<?>>> FUTURES =
      Collections.synchronizedMap(new WeakHashMap<>());

  private static final ClassValue<Boolean> IS_WRAPPER =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return type.getNestHost() == ExecutorCompletionService.class;
        }
      };

  private CompletionServices() {}

  /** Call this for each future that {@code newTaskFor} makes. */
  public static void noteMade(TaskFuture<?> future) {
    JUST_MADE.set(future);
  }

  /**
   * Call this in the {@code execute} that follows, and queue what it returns.
   *
   * @param seen whether user code has seen the task, and may expect that very object in a hook
   */
  public static Runnable pair(Runnable task, boolean seen) {
    TaskFuture<?> made = JUST_MADE.get();
    JUST_MADE.set(null);
    if (made == null || !isWrapper(task)) {
      return task;
    }
    if (!seen) {
      return new Pair((FutureTask<?>) task, made);
    }
    FUTURES.put(task, new WeakReference<>(made));
    return task;
  }

  /** Returns the future inside a completion service's wrapper, or null for any other task. */
  static @Nullable TaskFuture<?> futureIn(Object task) {
    if (task instanceof Pair pair) {
      return pair.future;
    }
    WeakReference<TaskFuture<?>> future = isWrapper(task) ? FUTURES.get(task) : null;
    return future == null ? null : future.get();
  }

  private static boolean isWrapper(Object task) {
    return task instanceof FutureTask && IS_WRAPPER.get(task.getClass());
  }

  /**
   * Is queued in place of a wrapper, and knows its future. Like the wrapper, it is a {@code
   * FutureTask}.
   */
  private static final class Pair extends FutureTask<@Nullable Void> {
    private final FutureTask<?> wrapper;
    private final TaskFuture<?> future;

    Pair(FutureTask<?> wrapper, TaskFuture<?> future) {
      super(wrapper, null);
      this.wrapper = wrapper;
      this.future = future;
    }

    @Override
    protected void done() {
      if (isCancelled()) {
        future.drop(null);
        wrapper.cancel(false);
      }
    }
  }
}
