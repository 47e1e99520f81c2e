package dev.bobbin.internal.futures;

import dev.bobbin.internal.agents.AgentContext;
import dev.bobbin.internal.agents.Agents;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a task's body in its pool's {@link TaskEnvironment}: it restores the submitter's context,
 * and gives failures to the handlers. The constructor captures the calling thread's context.
 */
abstract class ContextualTask implements Wrapper {
  private final FutureScope scope;
  private final @Nullable Supplier<? extends AutoCloseable> snapshot;
  private final @Nullable TaskFuture<?> owner;
  final @Nullable AgentContext agentContext;

  /** Guarded by this object's monitor. */
  private @Nullable Throwable reported;

  private ContextualTask(FutureScope scope, @Nullable TaskFuture<?> owner) {
    var context = scope.environment.context();
    this.scope = scope;
    this.snapshot = context == null ? null : context.capture();
    this.owner = owner;
    this.agentContext = scope.environment.carriesAgents() ? AgentContext.capture() : null;
  }

  /** Takes the context that another has captured. */
  private ContextualTask(ContextualTask captured, TaskFuture<?> owner) {
    this.scope = captured.scope;
    this.snapshot = captured.snapshot;
    this.owner = owner;
    this.agentContext = captured.agentContext;
  }

  @SuppressWarnings("unchecked") // The future knows the type of its body's result.
  static <T extends @Nullable Object> ContextualTask around(
      TaskFuture<T> owner, Object body, boolean isCallable) {
    return isCallable
        ? new OfCallable<>(owner.scope, owner, (Callable<T>) body)
        : new OfRunnable(owner.scope, owner, (Runnable) body);
  }

  /**
   * Reports a failure that the body did not throw, such as a timeout. {@code body} is null if it
   * has just returned.
   */
  static void reportFor(@Nullable Object body, FutureScope scope, Throwable failure) {
    if (body instanceof ContextualTask contextual) {
      contextual.runInContext(() -> contextual.report(failure));
    } else {
      scope.report(failure);
    }
  }

  /**
   * Returns a callback that runs in the context of a task, or in the caller's if that has ended.
   */
  static Runnable aroundCallback(TaskFuture<?> task, Runnable callback) {
    if (!task.scope.wrapsTasks || task.isDone()) {
      return callback;
    }
    // A task clears its body just before it ends.
    ContextualTask context =
        task.wrapped() instanceof ContextualTask body
            ? body
            : new OfRunnable(task.scope, null, callback);
    return () -> context.runInContext(callback);
  }

  /** Unlike the body, the action runs even if the context cannot be restored. */
  private void runInContext(Runnable action) {
    if (agentContext == null) {
      runInUsersContext(action);
    } else {
      agentContext.run(() -> runInUsersContext(action));
    }
  }

  private void runInUsersContext(Runnable action) {
    AutoCloseable restored = null;
    try {
      restored = restore();
    } catch (Throwable unrestored) {
      scope.reporter.warn("could not restore a task's context", unrestored);
    }
    try {
      action.run();
    } finally {
      cleanUp(restored);
    }
  }

  final synchronized @Nullable Throwable reported() {
    return reported;
  }

  final @Nullable AutoCloseable restore() {
    return snapshot == null ? null : snapshot.get();
  }

  /** Reports what the body threw. Returns true if that is the end of it, and false to rethrow. */
  final boolean caught(Throwable failure) {
    if (owner == null || !(owner.isDone() || owner.triesAgain(failure))) {
      report(failure);
    }
    boolean goesNoFurther = owner == null && scope.hasFailureHandler();
    if (goesNoFurther) {
      scope.counts.failed.incrementAndGet();
      scope.counts.recent.failed(failure, null);
    }
    return goesNoFurther;
  }

  final void cleanUp(@Nullable AutoCloseable restored) {
    try {
      if (restored != null) {
        restored.close();
      }
    } catch (Throwable failure) {
      scope.reporter.warn("could not clean up a task's context", failure);
    }
  }

  private void report(Throwable failure) {
    // Report only once: a timeout may fire just as the body throws.
    synchronized (this) {
      if (reported != null || !scope.hasFailureHandler()) {
        return;
      }
      reported = failure;
    }
    scope.report(failure);
  }

  static final class OfRunnable extends ContextualTask implements Runnable {
    final Runnable body;

    /** The owner is null for a task that has no future. */
    OfRunnable(FutureScope scope, @Nullable TaskFuture<?> owner, Runnable body) {
      super(scope, owner);
      this.body = Objects.requireNonNull(body, "task is null");
    }

    @Override
    public Object wrapped() {
      return body;
    }

    @Override
    public void run() {
      if (agentContext == null) {
        runBody();
      } else {
        agentContext.run(this::runBody);
      }
    }

    /** Returns the task as the JDK's pool would hand it back: with its agent's context. */
    Runnable handBack() {
      Runnable[] wrapped = {body};
      if (agentContext != null) {
        agentContext.run(() -> wrapped[0] = Agents.wrapReversibly(body));
      }
      return wrapped[0];
    }

    private void runBody() {
      AutoCloseable restored = null;
      try {
        restored = restore();
        body.run();
      } catch (Throwable failure) {
        if (!caught(failure)) {
          throw failure;
        }
      } finally {
        cleanUp(restored);
      }
    }
  }

  static final class OfCallable<T extends @Nullable Object> extends ContextualTask
      implements Callable<T> {
    private final Callable<T> body;

    OfCallable(FutureScope scope, TaskFuture<T> owner, Callable<T> body) {
      super(scope, owner);
      this.body = body;
    }

    OfCallable(ContextualTask captured, TaskFuture<T> owner, Callable<T> body) {
      super(captured, owner);
      this.body = body;
    }

    @Override
    public Object wrapped() {
      return body;
    }

    @Override
    public T call() throws Exception {
      return agentContext == null ? callBody() : agentContext.call(this::callBody);
    }

    private T callBody() throws Exception {
      AutoCloseable restored = null;
      try {
        restored = restore();
        return body.call();
      } catch (Throwable failure) {
        caught(failure);
        throw failure;
      } finally {
        cleanUp(restored);
      }
    }
  }
}
