package dev.bobbin.internal.agents;

import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Shows tasks to the Java agents that carry a context from a submitter to its task, such as those
 * of OpenTelemetry and TransmittableThreadLocal.
 *
 * <p>They rewrite {@link ThreadPoolExecutor#execute}, which Bobbin overrides. So a task is given to
 * a JDK pool that is shut down, and comes back through the rejection handler as the agent left it.
 */
public final class Agents {
  private static final ThreadLocal<@Nullable Runnable> REJECTED = new ThreadLocal<>();
  private static final ThreadPoolExecutor JDK_POOL = shutDownPool();

  /** Maps an agent's wrapper to the task inside, as agents have no common way to unwrap. */
  private static final Map<Runnable, Runnable> WRAPPED =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Whether an agent wraps every task, so that {@code remove} must wrap a task to find it. */
  public static final boolean WRAP_EVERY_TASK = wrapsATaskWithNoContext();

  /** A constant, so that without an agent the compiler removes all that depends on it. */
  public static final boolean PRESENT = WRAP_EVERY_TASK || hasOpenTelemetry();

  private Agents() {}

  /** Returns what the JDK's pool would queue for this task: itself, or an agent's wrapper. */
  public static Runnable wrap(Runnable task) {
    JDK_POOL.execute(task);
    Runnable wrapper = Objects.requireNonNull(REJECTED.get());
    REJECTED.set(null);
    return wrapper;
  }

  /** Like {@link #wrap}, at some cost, for a task that {@link #unwrap} has to find again. */
  @SuppressWarnings("ReferenceEquality")
  public static Runnable wrapReversibly(Runnable task) {
    Runnable wrapper = wrap(task);
    if (wrapper != task) {
      WRAPPED.put(wrapper, task);
    }
    return wrapper;
  }

  /** Undoes {@link #wrapReversibly}, and leaves any other task as it is. */
  public static Runnable unwrap(Runnable task) {
    return PRESENT ? WRAPPED.getOrDefault(task, task) : task;
  }

  private static ThreadPoolExecutor shutDownPool() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            0,
            1,
            0,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            // Not the default factory, which would keep the caller's thread group.
            body -> null,
            (task, _) -> REJECTED.set(task));
    pool.shutdown();
    return pool;
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean wrapsATaskWithNoContext() {
    Runnable probe = () -> {};
    return wrap(probe) != probe;
  }

  /** Looks for its class: it wraps tasks only during a trace, so a probe task would miss it. */
  private static boolean hasOpenTelemetry() {
    try {
      Class.forName(
          "io.opentelemetry.javaagent.bootstrap.AgentInitializer", /* initialize= */ false, null);
      return true;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }
}
