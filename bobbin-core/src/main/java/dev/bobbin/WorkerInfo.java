package dev.bobbin;

import dev.bobbin.internal.support.Reporter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One of a pool's threads at one moment. Made by {@link ThreadPool#workers}. */
public final class WorkerInfo {
  private final Thread thread;
  private final String name;
  private final Thread.State state;
  private final @Nullable String task;

  /** The name of the task is null if the thread is idle. */
  WorkerInfo(Thread thread, @Nullable String task) {
    this.thread = thread;
    this.name = thread.getName();
    this.state = thread.getState();
    this.task = task;
  }

  /** Returns the name of the thread. */
  public String name() {
    return name;
  }

  /** Returns the state of the thread. One that waits in a native call, as for I/O, is runnable. */
  public Thread.State state() {
    return state;
  }

  /** Whether it was in a task, and not idle. */
  public boolean isRunning() {
    return task != null;
  }

  /**
   * Returns the name of its task, if it had one: the {@code toString()} of what was submitted if it
   * has its own that answers in time, and else its class.
   */
  public Optional<String> task() {
    return Optional.ofNullable(task);
  }

  /** Takes the thread's stack now, which pauses it briefly. It is empty if the thread has ended. */
  public List<StackTraceElement> stack() {
    return List.of(thread.getStackTrace());
  }

  @Override
  public String toString() {
    return Reporter.quote(name)
        + " "
        + state
        + (task == null ? ", idle" : ", running " + Reporter.quote(task));
  }
}
