package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrowTest extends PoolFixture {
  @ParameterizedTest
  @CsvSource({
    "THREADS_FIRST,100,110",
    "QUEUE_FIRST,100,110",
    "THREADS_FIRST,0,1",
    "QUEUE_FIRST,5,6"
  })
  void overflowAddsATenthAndOneThread(Growth growth, int capacity, int grown) {
    ThreadPool pool =
        pool(
            builder()
                .threads(1, 2)
                .queueCapacity(capacity)
                .growth(growth)
                .whenFull(Overflow.grow()));

    IntStream.range(0, 2 + capacity + 1).forEach(i -> pool.execute(blocker()));

    waitUntil(() -> blocked.get() == 3);
    assertThat(pool.getQueueCapacity()).isEqualTo(grown);
    assertThat(pool.getMaximumPoolSize()).isEqualTo(2);
  }

  @Test
  void refusesAtItsCeilingsAndShrinksBackWhenIdle() {
    ThreadPool pool =
        pool(builder().threads(2).neverRetire().queueCapacity(3).whenFull(Overflow.grow(5, 30)));

    assertThat(fill(pool)).isEqualTo(35);
    assertThatThrownBy(() -> pool.execute(NOTHING))
        .hasMessageContainingAll("(30/30), 5/5 threads", "ceilings of 5 threads and 30 tasks");

    release();
    waitUntil(() -> pool.getCompletedTaskCount() == 35 && pool.getPoolSize() == 2);
  }

  @ParameterizedTest
  @CsvSource({"50000,1000000", "150000,1500000"})
  void defaultQueueCeilingFollowsTheFirstCapacity(int first, int ceiling) {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(first).whenFull(Overflow.grow()));
    Runnable blocker = blocker();

    while (pool.getQueueCapacity() < ceiling) {
      pool.execute(blocker);
    }

    assertThat(pool.getQueueCapacity()).isEqualTo(ceiling);
  }

  @Test
  void doesNotGrowAfterShutdown() {
    ThreadPool pool = pool(builder().queueCapacity(1).whenFull(Overflow.grow()));
    pool.shutdown();
    assertThatThrownBy(() -> pool.execute(NOTHING)).hasMessageContaining("shut down");
    assertThat(pool.getQueueCapacity()).isEqualTo(1);
  }
}
