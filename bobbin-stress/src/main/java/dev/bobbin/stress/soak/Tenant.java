package dev.bobbin.stress.soak;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A group that checks its running limit. */
final class Tenant {
  /** What {@code groupBy} reads. */
  static final ThreadLocal<@Nullable Tenant> OF_CALLER = new ThreadLocal<>();

  private final int limit;

  /** A thread that helps with a task of its own group is here twice, and takes one place. */
  private final List<Thread> runners = new ArrayList<>();

  Tenant(int limit) {
    this.limit = limit;
  }

  synchronized void begin(Probe task) {
    runners.add(Thread.currentThread());
    if (runners.size() > limit && runners.stream().distinct().count() > limit) {
      task.fail("ran past its group's limit of %s, on one of %s".formatted(limit, runners));
    }
  }

  synchronized void end() {
    runners.remove(Thread.currentThread());
  }
}
