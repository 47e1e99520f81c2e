package dev.bobbin.stress.models;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What {@code System.nanoTime} reads in a model, and when each timed park ends. */
final class ModelClock {
  /** Half of the longest spin, so that a thread that spins looks twice and then parks. */
  private static final long NANOS_PER_READ = 10_000;

  private final Map<Thread, Long> parkedUntil = new LinkedHashMap<>();
  private final List<Thread> napping = new ArrayList<>();
  private long now;

  long read() {
    now += NANOS_PER_READ;
    return now;
  }

  void beginPark(long nanos) {
    parkedUntil.put(Thread.currentThread(), now + Math.min(nanos, Long.MAX_VALUE - now));
  }

  /** Marks a park that is only a pause in a spin, and so ends without being asked to. */
  void beginNap() {
    napping.add(Thread.currentThread());
  }

  Thread[] nappers() {
    return napping.toArray(Thread[]::new);
  }

  void endPark() {
    napping.remove(Thread.currentThread());
    parkedUntil.remove(Thread.currentThread());
  }

  /** Returns the threads whose timed park is now over. */
  Thread[] advance(long nanos) {
    now += nanos;
    List<Thread> due = new ArrayList<>(parkedUntil.keySet());
    due.removeIf(thread -> parkedUntil.get(thread) > now);
    return due.toArray(Thread[]::new);
  }
}
