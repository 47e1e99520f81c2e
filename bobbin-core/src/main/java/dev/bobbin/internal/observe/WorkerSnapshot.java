package dev.bobbin.internal.observe;

import org.jspecify.annotations.Nullable;

/** One worker at one moment. The name of its task is null if it has none. */
public record WorkerSnapshot(
    Thread thread, String name, Thread.State state, @Nullable String task) {
  WorkerSnapshot(Thread thread, @Nullable String task) {
    this(thread, thread.getName(), thread.getState(), task);
  }
}
