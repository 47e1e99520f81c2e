package dev.bobbin.stress.faults;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** The threads of one performance. */
final class Cast {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** A thread that spins on a stalled one never rests. Going on early only tests less. */
  private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /** Small, so that it is quick to exhaust. */
  private static final long STACK_BYTES = 256 * 1024;

  final List<Throwable> uncaught = new CopyOnWriteArrayList<>();

  private final List<Thread> workers = new CopyOnWriteArrayList<>();
  private final List<Thread> acts = new CopyOnWriteArrayList<>();

  Thread newWorker(Runnable body) {
    return enlist(new Thread(null, body, "worker", STACK_BYTES), workers);
  }

  void startAct(Runnable act) {
    enlist(new Thread(null, act, "act " + acts.size(), STACK_BYTES), acts).start();
  }

  /** Waits for a future to end, in whichever way. */
  void read(Future<?> future) {
    try {
      future.get();
    } catch (ExecutionException | CancellationException ended) {
      // The audit looks at how.
    } catch (InterruptedException interrupt) {
      uncaught.add(interrupt);
    }
  }

  /** Gives the threads the chance to get as far as they can. */
  void awaitRest() {
    holdsWithin(REST_NANOS, this::isAtRest);
  }

  boolean isAtRest() {
    return noneRuns(acts) && noneRuns(workers);
  }

  boolean actsHaveEnded() {
    return acts.stream().noneMatch(Thread::isAlive);
  }

  boolean workersHaveEnded() {
    return workers.stream().noneMatch(Thread::isAlive);
  }

  void until(String expectation, BooleanSupplier condition) {
    if (!holdsWithin(PATIENCE_NANOS, condition)) {
      throw new AssertionError("Waited in vain until " + expectation);
    }
  }

  /** Not Awaitility, which takes longer over one wait than a whole performance should. */
  private static boolean holdsWithin(long nanos, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > nanos) {
        return false;
      }
      LockSupport.parkNanos(20_000);
    }
    return true;
  }

  private static boolean noneRuns(List<Thread> threads) {
    return threads.stream().noneMatch(thread -> thread.getState() == Thread.State.RUNNABLE);
  }

  private Thread enlist(Thread thread, List<Thread> role) {
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((where, failure) -> uncaught.add(failure));
    role.add(thread);
    return thread;
  }

  @Override
  public String toString() {
    return List.of(workers, acts).stream()
        .flatMap(List::stream)
        .filter(Thread::isAlive)
        .map(thread -> thread.getName() + " " + Arrays.toString(thread.getStackTrace()))
        .collect(Collectors.joining("\n", "", "\nuncaught: " + uncaught));
  }
}
