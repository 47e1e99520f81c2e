package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

/** Looking at a pool never waits long for a task's {@code toString}. */
class TaskNameTest extends TaskOptionsFixture {
  private final AtomicInteger asked = new AtomicInteger();

  /** Its name needs a lock that it holds while it runs. */
  private final class Locked implements Runnable {
    private final ReentrantLock lock = new ReentrantLock();

    @Override
    public void run() {
      lock.lock();
      try {
        blocker().run();
      } finally {
        lock.unlock();
      }
    }

    @Override
    public String toString() {
      asked.incrementAndGet();
      lock.lock();
      lock.unlock();
      return "locked";
    }
  }

  private record Named(String name, Runnable body) implements Runnable {
    @Override
    public void run() {
      body.run();
    }

    @Override
    public String toString() {
      return name;
    }
  }

  @Test
  void taskWhoseNameBlocksIsShownByItsClassAndOthersByTheirNames() {
    ThreadPool pool = pool(builder().threads(2));
    pool.execute(new Locked());
    pool.submit(new Named("invoice 17", blocker()));
    waitUntil(() -> blocked.get() == 2);

    waitUntil(() -> namesIn(pool).containsAll(List.of(Locked.class.getName(), "invoice 17")));

    assertThat(pool.diagnose()).startsWith("all 2 threads are");
  }

  @Test
  void nameThatBlocksIsAskedForOnceHoweverOftenThePoolIsLookedAt() {
    ThreadPool pool = pool(builder().threads(1));
    pool.execute(new Locked());
    waitUntil(() -> blocked.get() == 1);

    waitUntil(() -> namesIn(pool).size() == 1 && asked.get() > 0);
    for (int i = 0; i < 100; i++) {
      assertThat(namesIn(pool)).containsExactly(Locked.class.getName());
    }

    assertThat(asked).hasValue(1);
  }

  @Test
  void manyNamesThatBlockHoldFewThreads() {
    ThreadPool pool = pool(builder().threads(100));
    for (int i = 0; i < 100; i++) {
      pool.execute(new Locked());
    }
    waitUntil(() -> blocked.get() == 100);

    for (int i = 0; i < 3; i++) {
      assertThat(namesIn(pool)).hasSize(100).containsOnly(Locked.class.getName());
    }

    assertThat(asked).hasValueLessThanOrEqualTo(8);
  }

  @Test
  void warningOfALongTaskWhoseNameBlocksIsLogged() {
    ThreadPool pool = pool(builder().threads(1));
    pool.execute(new Locked());
    waitUntil(() -> blocked.get() == 1);

    pool.warnOfLongTasks(Duration.ofMillis(1));

    waitUntil(() -> !logged.isEmpty());
    assertThat(logged.get(0).getMessage()).contains("running \"" + Locked.class.getName());
  }

  private static List<String> namesIn(ThreadPool pool) {
    return pool.workers().stream().flatMap(worker -> worker.task().stream()).toList();
  }
}
