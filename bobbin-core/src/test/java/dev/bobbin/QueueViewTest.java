package dev.bobbin;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code getQueue()} of a pool on Bobbin's own queue. */
class QueueViewTest extends PoolFixture {
  private final ThreadPool pool = pool(builder().threads(1).queueCapacity(3));
  private final BlockingQueue<Runnable> queue = pool.getQueue();
  private final Runnable first = new FutureTask<>(() -> 1);
  private final Runnable second = new FutureTask<>(() -> 2);
  private final Runnable third = new FutureTask<>(() -> 3);

  @BeforeEach
  void queueThreeBehindABusyWorker() {
    occupy(pool, 1);
    queue.addAll(List.of(first, second, third));
  }

  @Test
  void showsWhatWaits() throws Exception {
    assertThat(queue.toArray()).containsExactly(first, second, third);
    assertThat(queue.peek()).isSameAs(first);
    assertThat(queue.contains(third)).isTrue();
    assertThat(queue.remainingCapacity()).isZero();
    assertThat(queue.offer(NOTHING)).isFalse();
    assertThat(queue.offer(NOTHING, 1, MILLISECONDS)).isFalse();
  }

  @Test
  void whatIsTakenOutNeverRuns() throws Exception {
    List<Runnable> drained = new ArrayList<>();
    assertThat(queue.drainTo(drained, 1)).isEqualTo(1);
    assertThat(queue.take()).isSameAs(second);
    queue.clear();

    assertThat(drained).containsExactly(first);
    assertThat(queue.poll(1, MILLISECONDS)).isNull();
    assertThat(queue.remainingCapacity()).isEqualTo(3);
    finish(pool);
    assertThat(pool.getCompletedTaskCount()).isEqualTo(1);
  }

  @Test
  void iteratorRemovesWhatItLastReturned() {
    Iterator<Runnable> iterator = queue.iterator();
    assertThatIllegalStateException().isThrownBy(iterator::remove);
    iterator.next();
    iterator.next();
    iterator.remove();
    assertThat(queue).containsExactly(first, third);
  }

  @Test
  void removeFindsATaskAnywhereInADeepQueue() {
    pool.setQueueCapacity(5_000);
    List<Runnable> left = new ArrayList<>(queue);
    while (left.size() < 5_000) {
      left.add((Runnable) pool.submit(NOTHING));
    }
    Random random = new Random(1);
    while (left.size() > 100) {
      Runnable task = left.remove(random.nextInt(left.size()));
      assertThat(pool.remove(task)).isTrue();
      assertThat(pool.remove(task)).isFalse();
    }
    assertThat(queue).containsExactlyElementsOf(left);
  }

  @Test
  void removeTakesTheFirstThatIsEqual() {
    record Mail(String address) implements Runnable {
      @Override
      public void run() {}
    }
    queue.clear();
    queue.addAll(List.of(new Mail("a"), first, new Mail("a")));

    assertThat(pool.remove(new Mail("a"))).isTrue();
    assertThat(queue).containsExactly(first, new Mail("a"));
  }

  @Test
  void streamSurvivesAChangeUnderIt() {
    assertThat(queue.stream().peek(task -> queue.remove(third)).toArray())
        .containsExactly(first, second);
  }

  @Test
  void putWaitsForRoomAndIsRefusedAfterShutdown() throws Exception {
    Callable<Boolean> put =
        () -> {
          queue.put(NOTHING);
          return true;
        };
    Caller<Boolean> served = waiting(put);
    pool.setQueueCapacity(4);
    assertThat(served.result()).isTrue();

    Caller<Boolean> refused = waiting(put);
    pool.shutdown();
    assertThat(refused.failure()).isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void newcomerCannotTakeThePlaceOfABlockedSubmitter() throws Exception {
    for (int round = 0; round < 100; round++) {
      Caller<Boolean> blockedSubmitter = waiting(() -> queue.offer(first, 1, HOURS));
      queue.poll();
      assertThat(queue.offer(NOTHING)).isFalse();
      assertThat(blockedSubmitter.result()).isTrue();
    }
  }
}
