package dev.bobbin.internal.agents;

import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The context that the {@link Agents} captured on one thread. Any code can run in it, any number of
 * times.
 */
public final class AgentContext {
  /** What {@link #RUN_ACTION} runs. Per thread, as several threads may use one context at once. */
  private static final ThreadLocal<@Nullable Runnable> ACTION = new ThreadLocal<>();

  /**
   * Must be a lambda. OpenTelemetry wraps a lambda, and restores its context for every run. For any
   * other task it restores the context only for the first run.
   */
  @SuppressWarnings("UnnecessaryLambda")
  private static final Runnable RUN_ACTION = () -> Objects.requireNonNull(ACTION.get()).run();

  private final Runnable wrapper;

  private AgentContext(Runnable wrapper) {
    this.wrapper = wrapper;
  }

  /** Returns null if the calling thread has no context that an agent would carry. */
  @SuppressWarnings("ReferenceEquality")
  public static @Nullable AgentContext capture() {
    Runnable wrapper = Agents.wrap(RUN_ACTION);
    return wrapper == RUN_ACTION ? null : new AgentContext(wrapper);
  }

  public void run(Runnable action) {
    ACTION.set(action);
    try {
      wrapper.run();
    } finally {
      ACTION.set(null);
    }
  }

  public <T extends @Nullable Object> T call(Callable<T> action) throws Exception {
    Call<T> call = new Call<>();
    run(() -> call.make(action));
    return call.outcome();
  }

  /** Brings a result or a checked exception out of a {@link Runnable}. */
  private static final class Call<T extends @Nullable Object> {
    private @Nullable T result;
    private @Nullable Exception failure;

    void make(Callable<T> action) {
      try {
        result = action.call();
      } catch (Exception thrown) {
        failure = thrown;
      }
    }

    @SuppressWarnings("NullAway") // The result is null only where T allows it.
    T outcome() throws Exception {
      if (failure != null) {
        throw failure;
      }
      return result;
    }
  }
}
