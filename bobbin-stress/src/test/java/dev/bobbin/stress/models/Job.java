package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A task that remembers what became of it. */
final class Job implements Runnable {
  private final AtomicInteger runs = new AtomicInteger();
  private volatile boolean held;
  private volatile Thread runner;
  private volatile boolean refused;
  private volatile boolean interrupted;

  /** Returns a job that keeps its thread until it is released or interrupted. */
  static Job blocking() {
    Job job = new Job();
    job.held = true;
    return job;
  }

  @Override
  public void run() {
    runs.incrementAndGet();
    while (held && !Thread.currentThread().isInterrupted()) {
      runner = Thread.currentThread();
      if (held) {
        LockSupport.park();
      }
    }
    interrupted = Thread.currentThread().isInterrupted();
  }

  void release() {
    held = false;
    LockSupport.unpark(runner);
  }

  void offerTo(Executor pool) {
    try {
      pool.execute(this);
    } catch (RejectedExecutionException refusal) {
      refused = true;
    }
  }

  int runs() {
    return runs.get();
  }

  boolean wasRefused() {
    return refused;
  }

  boolean wasInterrupted() {
    return interrupted;
  }

  void assertOneFate(List<Runnable> handedBack) {
    int fates = runs() + (refused ? 1 : 0) + (handedBack.contains(this) ? 1 : 0);
    assertEquals(1, fates, "times run, refused or handed back");
  }
}
