package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A pool can say what each of its threads is doing, and what that comes to. */
class DiagnosisTest extends TaskOptionsFixture {
  private static final String GATE = "dev.bobbin.PoolFixture.pass";

  private record Named(String name, Runnable body) implements Runnable {
    @Override
    public void run() {
      body.run();
    }

    @Override
    public String toString() {
      return name.strip();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void saturatedPoolSaysWhereItsThreadsAreBlocked(Kind kind) {
    ThreadPool pool = (ThreadPool) pool(kind, 16, 16, 480);
    occupy(pool, 16);
    fill(pool);
    expect(
        pool,
        "all 16 threads are blocked in "
            + GATE
            + "; 480 tasks wait, and the queue is full; 1 task was refused in the last minute");
  }

  @Test
  void followsAPoolThroughItsLife() throws Exception {
    ThreadPool pool = pool(builder().threads(3));
    expect(pool, "there is no thread; no task waits");
    pool.prestartAllCoreThreads();
    expect(pool, "all 3 threads are idle; no task waits");
    pool.task(blocker()).key("key").submit();
    pool.task(NOTHING).key("key").submit();
    String stuck =
        "1 of 3 threads is blocked in " + GATE + "; 1 task waits, 1 for a key or a retry";
    expect(pool, stuck);
    pool.pause();
    expect(pool, "paused: " + stuck);
    pool.shutdown();
    expect(pool, "shutting down: " + stuck);
    finish(pool);
    expect(pool, "terminated");
  }

  @Test
  void tellsComputingFromWaitingAndNamesWhatMostDo() {
    ThreadPool pool = pool(builder().threads(1, 3));
    AtomicBoolean done = new AtomicBoolean();
    pool.execute(() -> compute(done));
    try {
      expect(pool, "the only thread is running dev.bobbin.DiagnosisTest.compute; no task waits");
      occupy(pool, 2);
      expect(pool, "all 3 threads are busy, 2 of them blocked in " + GATE + "; no task waits");
    } finally {
      done.set(true);
    }
  }

  @Test
  void threadThatWaitsForASocketIsBlocked() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      pool.submit(() -> server.accept());
      waitUntil(() ->
          pool.diagnose()
              .startsWith("the only thread is blocked in dev.bobbin.DiagnosisTest.lambda"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void workersShowTheirStateTaskAndStack(Kind kind) {
    ThreadPool pool = (ThreadPool) pool(kind, 2, 2, 1);
    pool.prestartAllCoreThreads();
    pool.submit(new Named("import\n\"orders\"", blocker()));
    waitUntil(() -> blocked.get() == 1 && threads.stream().allMatch(PoolFixture::isParked));

    List<WorkerInfo> workers = pool.workers();

    assertThat(workers)
        .map(WorkerInfo::name)
        .containsExactlyInAnyOrderElementsOf(threads.stream().map(Thread::getName).toList());
    assertThat(workers)
        .filteredOn(worker -> !worker.isRunning())
        .singleElement()
        .matches(idle -> idle.task().isEmpty());
    WorkerInfo running = workers.stream().filter(WorkerInfo::isRunning).findAny().orElseThrow();
    assertThat(running.state()).isEqualTo(Thread.State.WAITING);
    assertThat(running.task()).hasValue("import\n\"orders\"");
    assertThat(running.stack()).anyMatch(frame -> frame.getMethodName().equals("pass"));
    assertThat(running.toString()).hasLineCount(1).contains("orders");
  }

  @Test
  void taskIsNamedAfterWhatWasSubmittedWhateverIsAroundIt() {
    Scheduler pool =
        audited(
            Scheduler.builder("test")
                .threadFactory(factory)
                .threads(5)
                .continueAfterFailure()
                .onFailure(uncaught::add)
                .build());
    Runnable task = new Named("report", blocker());
    pool.execute(task);
    pool.submit(task, "result");
    pool.task(task).runTimeout(HOUR).retry(atOnce(2)).submit();
    pool.scheduleWithFixedDelay(task, Duration.ZERO, HOUR);
    pool.submit(blocker());
    waitUntil(() -> blocked.get() == 5);

    assertThat(pool.workers())
        .map(worker -> worker.task().orElseThrow())
        .containsExactlyInAnyOrder(
            "report", "report", "report", "report", "dev.bobbin.PoolFixture (lambda)");
  }

  @Test
  void nameThatThrowsWouldBlockOrIsHugeDoesNoHarm() {
    class Locked implements Runnable {
      @Override
      public synchronized void run() {
        blocker().run();
      }

      @Override
      public synchronized String toString() {
        return "unreachable";
      }
    }
    ThreadPool pool = pool(builder().threads(3));
    pool.execute(new Locked());
    pool.execute(new Named(null, blocker()));
    pool.execute(new Named("x".repeat(1_000_000), blocker()));
    waitUntil(() -> blocked.get() == 3);

    assertThat(pool.workers())
        .map(worker -> worker.task().orElseThrow())
        .containsExactlyInAnyOrder(
            Locked.class.getName(), Named.class.getName(), "x".repeat(199) + "…");
  }

  private static void compute(AtomicBoolean done) {
    while (!done.get()) {
      Thread.onSpinWait();
    }
  }

  private static void expect(ThreadPool pool, String sentence) {
    try {
      waitUntil(() -> pool.diagnose().equals(sentence));
    } catch (RuntimeException never) {
      assertThat(pool.diagnose()).isEqualTo(sentence);
    }
  }
}
