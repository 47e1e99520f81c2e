package dev.bobbin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(
    value = PoolFixture.Kind.class,
    names = {"USER_QUEUE", "OWN_QUEUE"})
class ShutdownTest extends PoolFixture {
  private static final int SUBMITTERS = 3;
  private static final int TASKS_EACH = 3_000;

  @Parameter Kind kind;

  private record Numbered(int number, AtomicIntegerArray fates) implements Runnable {
    @Override
    public void run() {
      fates.incrementAndGet(number);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachNumberIsRunRefusedRemovedOrHandedBackExactlyOnce(boolean now) throws Exception {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      ThreadPool pool = (ThreadPool) pool(kind, random.nextInt(3), 4, random.nextInt(1_500));
      pool.setKeepAliveTime(1 + random.nextInt(50_000), NANOSECONDS);
      // Here, running a task stands for whichever fate it met.
      pool.setRejectedExecutionHandler((task, executor) -> task.run());
      AtomicIntegerArray fates = new AtomicIntegerArray(SUBMITTERS * TASKS_EACH);
      AtomicInteger next = new AtomicInteger();
      List<Caller<Boolean>> submitters =
          Stream.generate(() -> inBackground(() -> submitNumbers(pool, next, fates)))
              .limit(SUBMITTERS)
              .toList();

      int stopAt = random.nextInt(fates.length());
      while (next.get() < stopAt) {
        pool.resize(0, 1 + random.nextInt(4));
        Runnable removed = pool.getQueue().poll();
        if (removed != null) {
          removed.run();
        }
        Thread.yield();
      }
      if (now) {
        pool.shutdownNow().forEach(Runnable::run);
      }
      finish(pool);

      for (Caller<Boolean> submitter : submitters) {
        submitter.result();
      }
      assertThat(IntStream.range(0, fates.length()).filter(number -> fates.get(number) != 1))
          .as("numbers with other than one fate, seed %s", seed)
          .isEmpty();
    }
  }

  private static boolean submitNumbers(
      ThreadPool pool, AtomicInteger next, AtomicIntegerArray fates) {
    for (int i = 0; i < TASKS_EACH; i++) {
      pool.execute(new Numbered(next.getAndIncrement(), fates));
    }
    return true;
  }

  @Test
  void closeWaitsForTheQueue() throws Exception {
    ThreadPool pool = (ThreadPool) pool(kind, 1, 1, 5);
    occupy(pool, 1);
    Future<?> queued = pool.submit(NOTHING);
    Caller<Object> closer = waiting(Executors.callable(pool::close));

    release();

    closer.result();
    assertThat(pool.isTerminated()).isTrue();
    assertThat(queued).isDone().isNotCancelled();
  }

  @Test
  void interruptedCloseEndsEveryWaitOnAQueuedTask() throws Exception {
    ThreadPool pool = (ThreadPool) pool(kind, 1, 1, 5);
    occupy(pool, 1);
    Caller<Integer> get = waiting(() -> pool.submit(() -> 1).get());
    Caller<List<Future<Integer>>> all = waiting(() -> pool.invokeAll(List.of(() -> 1)));
    Caller<Integer> any = waiting(() -> pool.invokeAny(List.of(() -> 1)));

    Thread.currentThread().interrupt();
    pool.close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(get.failure()).isInstanceOf(CancellationException.class);
    assertThat(all.result()).allMatch(Future::isCancelled);
    assertThat(any.failure()).isInstanceOf(ExecutionException.class);
    assertThat(logged).anyMatch(line -> line.getMessage().contains("dropped 3 tasks"));
  }

  @Test
  void taskThatClosesItsOwnPoolIsToldRatherThanHung() {
    ThreadPool pool = (ThreadPool) pool(kind, 1, 1, 5);
    assertThatThrownBy(pool.submit(pool::close)::get).hasMessageContaining("cannot wait");
    assertThat(pool.isShutdown()).isTrue();
  }
}
