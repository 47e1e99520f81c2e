package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** A subclass can have Bobbin's own queue, and all that the builder offers. */
class SubclassTest extends TaskOptionsFixture {
  private static final class Audited extends ThreadPool {
    final List<Object> seen = new CopyOnWriteArrayList<>();

    Audited(ThreadPoolBuilder builder) {
      super(builder);
    }

    @Override
    protected void beforeExecute(Thread thread, Runnable task) {
      seen.add(task);
    }

    @Override
    protected void afterExecute(Runnable task, Throwable failure) {
      seen.add(task);
    }

    @Override
    protected void terminated() {
      seen.add("terminated");
    }
  }

  @Test
  void hooksSeeEachTaskAsSubmittedAndInItsKeysOrder() throws Exception {
    Audited pool =
        audited(
            new Audited(
                builder().threads(1).prestart().context(TaskContext.of(new ThreadLocal<>()))));
    assertThat(pool.getPoolSize()).isOne();
    pool.pause();

    pool.execute(NOTHING);
    Task<?> first = pool.task(NOTHING).key(1).submit();
    Task<?> second = pool.task(NOTHING).key(1).submit();

    finish(pool);
    assertThat(pool.seen)
        .containsExactly(NOTHING, NOTHING, first, first, second, second, "terminated");
  }

  @Test
  void taskThatBeforeExecuteRefusesPassesItsKeyOn() throws Exception {
    RuntimeException veto = new IllegalStateException("planned");
    ThreadPool pool =
        audited(
            new ThreadPool(builder().threads(2)) {
              @Override
              protected void beforeExecute(Thread thread, Runnable task) {
                if (started.add("asked") && started.size() == 1) {
                  throw veto;
                }
              }
            });

    Task<String> refused = named(pool, "refused").key(1).submit();

    assertThat(resultOf(named(pool, "next").key(1).submit())).isEqualTo("next");
    assertThat(refused).isCancelled();
    expectUncaught(veto);
  }

  @Test
  void schedulerTakesItsBuildersSettings() throws Exception {
    Scheduler scheduler =
        audited(
            new Scheduler(onManualTime().threads(1, 3)) {
              @Override
              protected void beforeExecute(Thread thread, Runnable task) {
                started.add("hook");
              }
            });
    scheduler.schedule(NOTHING, HOUR);

    time.advance(HOUR);

    assertThat(scheduler.awaitIdle(HOUR)).isTrue();
    assertThat(started).containsExactly("hook");
    assertThat(scheduler.getMaximumPoolSize()).isEqualTo(3);
  }

  @Test
  void poolRefusesASchedulersBuilder() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Audited(Scheduler.builder("timers")))
        .withMessageContaining("extend Scheduler");
  }
}
