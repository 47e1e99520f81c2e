package dev.bobbin.stress.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.ManualTime;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link FullHeapTest} injects, for real: a small JVM submits until its heap is full. */
@Tag("faults")
class RealHeapTest {
  @ParameterizedTest
  @ValueSource(strings = {"tasks", "timers"})
  void exactlyTheAcceptedTasksRun(String kind) throws Exception {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx16m",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName(),
                kind)
            .redirectErrorStream(true)
            .start();
    try {
      child.waitFor();
      byte[] output = child.getInputStream().readAllBytes();
      assertThat(new String(output, StandardCharsets.UTF_8))
          .containsPattern("accepted ([1-9]\\d{4,}), ran \\1\\b");
    } finally {
      child.destroyForcibly();
    }
  }

  static final class Child {
    private static final int FAILURES = 5;

    private static byte[] reserve = new byte[6 << 20];

    public static void main(String[] kind) {
      AtomicLong ran = new AtomicLong();
      Runnable task = ran::incrementAndGet;
      long accepted = kind[0].equals("tasks") ? tasks(task) : timers(task);
      System.out.println("accepted " + accepted + ", ran " + ran);
    }

    private static long tasks(Runnable task) {
      CountDownLatch gate = new CountDownLatch(1);
      try (ThreadPool pool =
          ThreadPool.builder("full").threads(1).queueCapacity(Integer.MAX_VALUE).build()) {
        pool.execute(Job.waitingFor(gate));
        long accepted = fillHeap(number -> pool.execute(task));
        reserve = null;
        gate.countDown();
        return accepted;
      }
    }

    private static long timers(Runnable task) {
      ManualTime time = new ManualTime();
      try (Scheduler timers = Scheduler.builder("full").threads(1).timeSource(time).build()) {
        Duration most = Duration.ofSeconds(2);
        // Links the code that fires, while there is room to.
        timers.schedule(() -> {}, Duration.ofNanos(1));
        time.advance(Duration.ofNanos(1));
        long accepted = fillHeap(number -> timers.schedule(task, most.plusNanos(number - 50_000)));
        try {
          time.advance(most);
        } catch (OutOfMemoryError inTheHandover) {
          // The timer thread goes on from there.
        }
        reserve = null;
        time.advance(most);
        return accepted;
      }
    }

    private static long fillHeap(LongConsumer submit) {
      long accepted = 0;
      for (int failures = 0; failures < FAILURES; ) {
        try {
          submit.accept(accepted);
          accepted++;
        } catch (OutOfMemoryError full) {
          failures++;
        }
      }
      return accepted;
    }
  }
}
