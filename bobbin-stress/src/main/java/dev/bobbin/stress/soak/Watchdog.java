package dev.bobbin.stress.soak;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one scenario, and ends it at the first failure on any thread or when it stands still. */
final class Watchdog {
  private static final int YIELDS_BEFORE_NAPPING = 50;
  private static final long NAP_NANOS = 20_000;

  /** What the watchdog runs. It must call {@link #noteProgress} as it goes. */
  interface Scenario {
    void play() throws Exception;
  }

  final Threads threads;

  private final Duration patience;
  private final CountDownLatch over = new CountDownLatch(1);
  private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();
  private final AtomicLong progress = new AtomicLong();

  private volatile String scene = "Before the first pool";
  private volatile Supplier<String> poolState = () -> "";
  private volatile Supplier<String> awaited = () -> "the start";

  Watchdog(ThreadFactory kindOfThread, Duration patience) {
    this.threads = new Threads(kindOfThread, (thread, thrown) -> caught(thrown));
    this.patience = patience;
  }

  /** Returns the report of the scenario's failure, if it failed. */
  Optional<String> supervise(Scenario scenario) throws InterruptedException {
    Thread conductor = threads.factoryFor("conductor").newThread(() -> conduct(scenario));
    conductor.start();
    long seen = 0;
    while (!over.await(patience.toNanos(), NANOSECONDS)) {
      long now = progress.get();
      if (now == seen) {
        fail("Hung for %s ms, waiting for %s".formatted(patience.toMillis(), awaited.get()));
      }
      seen = now;
    }
    Optional<String> report = Optional.ofNullable(firstFailure.get()).map(this::report);
    conductor.interrupt();
    return report;
  }

  /** Says what a report should tell of the pool that is now under test. */
  void watch(String scene, Supplier<String> poolState) {
    noteProgress();
    this.scene = scene;
    this.poolState = poolState;
  }

  void noteProgress() {
    stopIfFailed();
    progress.incrementAndGet();
  }

  /** Names what the scenario is about to block on. */
  void expect(Supplier<String> event) {
    awaited = event;
  }

  /** Waits by polling, which gives the pool no nudge that could rescue a stranded task. */
  void await(BooleanSupplier condition, Supplier<String> event) {
    expect(event);
    for (long looks = 0; !condition.getAsBoolean(); looks++) {
      stopIfFailed();
      if (looks < YIELDS_BEFORE_NAPPING) {
        Thread.yield();
      } else {
        LockSupport.parkNanos(NAP_NANOS);
      }
    }
  }

  /** Does not throw, since the pool under test would catch it. */
  void fail(String complaint) {
    caught(new AssertionError(complaint));
  }

  void checkEqual(String what, Object actual, Object expected) {
    if (!actual.equals(expected)) {
      fail("%s is %s, but should be %s".formatted(what, actual, expected));
    }
  }

  void caught(Throwable thrown) {
    if (thrown instanceof Probe.PlannedFailure planned) {
      planned.noteSeen();
    } else {
      firstFailure.compareAndSet(null, thrown);
      over.countDown();
    }
  }

  private void conduct(Scenario scenario) {
    try {
      scenario.play();
    } catch (Throwable thrown) {
      caught(thrown);
    } finally {
      over.countDown();
    }
  }

  private void stopIfFailed() {
    if (firstFailure.get() != null) {
      throw new CancellationException("The soak has failed");
    }
  }

  private String report(Throwable failure) {
    String dump = threads.dump();
    // On another thread, since a pool that hangs may hold the locks that its getters need.
    String state =
        CompletableFuture.supplyAsync(poolState)
            .exceptionally(Throwable::toString)
            .completeOnTimeout("The pool does not answer", 5, SECONDS)
            .join();
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return "FAILED. %s%n%s%n%s%nThreads:%n%s".formatted(scene, state, trace, dump);
  }
}
