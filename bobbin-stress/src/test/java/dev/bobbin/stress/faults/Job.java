package dev.bobbin.stress.faults;

import java.util.Collection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** A task that records what happens to it. */
final class Job implements Runnable {
  final AtomicInteger runs = new AtomicInteger();
  final AtomicInteger callbacks = new AtomicInteger();

  /** Set when the call that submitted it has returned, and not thrown. */
  volatile boolean accepted;

  volatile boolean submitting;
  volatile boolean ownerCancels;
  volatile boolean mayFailUnrun;
  volatile boolean running;
  volatile boolean foundInterrupt;
  volatile boolean hasCallback;
  volatile Future<?> future;

  /** Each call that overflowed the stack may have queued the job once more. */
  volatile int overflowedCalls;

  /** In the time of the scheduler. */
  volatile long due;

  private final String name;
  private final Runnable body;
  private final Collection<Runnable> handedBack;

  Job(String name, Runnable body, Collection<Runnable> handedBack) {
    this.handedBack = handedBack;
    this.name = name;
    this.body = body;
  }

  static Runnable waitingFor(CountDownLatch gate) {
    return () -> {
      try {
        gate.await();
      } catch (InterruptedException interrupt) {
        Thread.currentThread().interrupt();
      }
    };
  }

  @Override
  public void run() {
    foundInterrupt = Thread.currentThread().isInterrupted();
    running = true;
    runs.incrementAndGet();
    try {
      body.run();
    } finally {
      running = false;
    }
  }

  /** Whether its future was cancelled, or may have been failed from outside. */
  boolean isCancelled() {
    return future != null && (future.isCancelled() || (mayFailUnrun && future.isDone()));
  }

  boolean isHandedBack() {
    return future != null && handedBack.contains(future);
  }

  /** Whether the pool still has to start it. */
  boolean isOwed() {
    return accepted && runs.get() == 0 && !isHandedBack() && !isCancelled();
  }

  @Override
  public String toString() {
    return "%s[accepted=%s, runs=%s, handedBack=%s, future=%s]"
        .formatted(name, accepted, runs, isHandedBack(), future);
  }
}
