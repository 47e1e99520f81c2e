package dev.bobbin.internal.futures;

import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A task of an {@link ExecutorCompletionService} that can be dropped.
 *
 * <p>That service asks the pool's {@code newTaskFor} for a future, and then executes a wrapper that
 * hides it. Cancelling the wrapper would leave the future open for ever. Both calls come from one
 * thread, one after the other, which is how this class brings the two together again.
 */
public final class CompletionServiceTask extends FutureTask<@Nullable Void> implements Wrapper {
  private static final ThreadLocal<@Nullable TaskFuture<?>> JUST_MADE = new ThreadLocal<>();

  private static final ClassValue<Boolean> IS_WRAPPER =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return type.getNestHost() == ExecutorCompletionService.class;
        }
      };

  private final RunnableFuture<?> wrapper;
  private final TaskFuture<?> future;

  private CompletionServiceTask(RunnableFuture<?> wrapper, TaskFuture<?> future) {
    super(wrapper, null);
    this.wrapper = wrapper;
    this.future = future;
  }

  /** Call this for each future that {@code newTaskFor} makes. */
  public static void noteMade(TaskFuture<?> future) {
    JUST_MADE.set(future);
  }

  /** Call this in the {@code execute} that follows. It returns any other task as it is. */
  public static Runnable adopt(Runnable task) {
    TaskFuture<?> made = JUST_MADE.get();
    if (made == null) {
      return task;
    }
    JUST_MADE.set(null);
    return task instanceof FutureTask<?> wrapper && IS_WRAPPER.get(wrapper.getClass())
        ? new CompletionServiceTask(wrapper, made)
        : task;
  }

  @Override
  public TaskFuture<?> wrapped() {
    return future;
  }

  @Override
  protected void done() {
    if (isCancelled()) {
      // In this order, as the wrapper gives the future to the service's consumer.
      future.drop(null);
      wrapper.cancel(false);
    }
  }
}
