package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PoolsTest extends PoolFixture {
  @Test
  void fixedAndScheduledAreBounded() {
    assertThat(fill(audited(Pools.fixed("fixed", 3)))).isEqualTo(100_003);
    assertThat(fill(audited(Pools.scheduled("scheduled", 2)))).isEqualTo(100_002);
  }

  @Test
  void cachedQueuesNothingAndStopsAt4096Threads() {
    ThreadPool pool = audited(Pools.cached("cached"));
    assertThat(fill(pool)).isEqualTo(4_096);
    assertThatThrownBy(() -> pool.execute(NOTHING)).hasMessageContaining("4096/4096 threads busy");
    assertThat(pool.getCorePoolSize()).isZero();
  }

  @Test
  void singleKeepsOrderAndCannotBeGivenMoreThreads() throws Exception {
    ThreadPool pool = audited(Pools.single("single"));
    for (Runnable change :
        List.<Runnable>of(
            () -> pool.resize(2, 2),
            () -> pool.setMaximumPoolSize(2),
            () -> pool.setCorePoolSize(0),
            () -> pool.setRejectedExecutionHandler(Overflow.grow()))) {
      assertThatThrownBy(change::run)
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContaining("\"single\"");
    }
    List<Integer> ran = new ArrayList<>();
    IntStream.range(0, 10_000).forEach(i -> pool.execute(() -> ran.add(i)));
    finish(pool);
    assertThat(ran).hasSize(10_000).isSorted();
  }

  @Test
  void elasticStartsOneThreadAndGrowsToFiveBeforeItQueues() {
    ThreadPool pool = audited(Pools.elastic("elastic"));
    assertThat(pool.getPoolSize()).isEqualTo(1);
    occupy(pool, 5);
    assertThat(fill(pool)).isEqualTo(100_000);
    assertThat(pool.getKeepAliveTime(SECONDS)).isEqualTo(30 * 60);
  }

  @Test
  void singlePoolThatIsDroppedFinishesItsTasksAndEnds() throws Exception {
    List<Future<Thread>> lastTasks = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      ThreadPool pool = Pools.single("dropped");
      pool.execute(blocker());
      lastTasks.add(pool.task(Thread::currentThread).key(i).timeout(Duration.ofHours(1)).submit());
    }
    waitUntilCollected(new WeakReference<>(new Object()));

    release();

    for (Future<Thread> last : lastTasks) {
      Thread worker = last.get();
      waitUntil(() -> {
        if (worker.isAlive()) {
          System.gc();
        }
        return !worker.isAlive();
      });
    }
  }
}
