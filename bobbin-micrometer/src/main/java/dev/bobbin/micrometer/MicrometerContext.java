package dev.bobbin.micrometer;

import static java.util.Objects.requireNonNull;

import dev.bobbin.TaskContext;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;

/**
 * Carries SLF4J's MDC, and each thread-local that Micrometer's {@link ContextRegistry} knows, from
 * a task's submitter to its runner. What the submitter lacks, the task lacks too.
 *
 * <pre>{@code
 * ThreadPool pool = ThreadPool.builder("requests").context(new MicrometerContext()).build();
 * }</pre>
 */
public final class MicrometerContext implements TaskContext {
  private final ContextSnapshotFactory mdc;
  private final ContextSnapshotFactory registered;

  /** Carries the MDC and what the global registry knows, now or later. */
  public MicrometerContext() {
    this(ContextRegistry.getInstance());
  }

  /**
   * Carries the MDC and what this registry knows, now or later. If the registry has a {@link
   * Slf4jThreadLocalAccessor}, that decides which keys of the MDC are carried.
   */
  public MicrometerContext(ContextRegistry registry) {
    this.registered = snapshotsOf(requireNonNull(registry, "registry is null")).build();
    // A registry of its own, as other libraries read the user's.
    this.mdc =
        snapshotsOf(
                new ContextRegistry().registerThreadLocalAccessor(new Slf4jThreadLocalAccessor()))
            .captureKeyPredicate(key -> !knows(registry, key))
            .build();
  }

  private static ContextSnapshotFactory.Builder snapshotsOf(ContextRegistry registry) {
    return ContextSnapshotFactory.builder().contextRegistry(registry).clearMissing(true);
  }

  private static boolean knows(ContextRegistry registry, Object key) {
    return registry.getThreadLocalAccessors().stream().anyMatch(each -> each.key().equals(key));
  }

  @Override
  public Snapshot capture() {
    // The MDC is outermost, as other accessors, such as a tracer's, write to it.
    ContextSnapshot outer = mdc.captureAll();
    ContextSnapshot inner = registered.captureAll();
    return () -> nest(outer.setThreadLocals(), inner);
  }

  private static AutoCloseable nest(ContextSnapshot.Scope outer, ContextSnapshot snapshot) {
    ContextSnapshot.Scope inner;
    try {
      inner = snapshot.setThreadLocals();
    } catch (Throwable failure) {
      outer.close();
      throw failure;
    }
    return () -> {
      try (outer) {
        inner.close();
      }
    };
  }
}
