package dev.bobbin;

import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No pool can complete a {@code CompletableFuture} stage unrun, so it says when it leaves one. */
class StrandedStageTest extends PoolFixture {
  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void interruptedCloseCountsTheStagesItDrops(Kind kind) {
    ThreadPool pool = (ThreadPool) pool(kind, 1, 1, 10);
    queueThreeStagesAndATask(pool);

    Thread.currentThread().interrupt();
    pool.close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(logged)
        .extracting(LogRecord::getMessage)
        .filteredOn(line -> line.contains("CompletableFuture"))
        .singleElement()
        .asString()
        .contains("3 CompletableFuture stages", "never complete", "close() was interrupted");
  }

  @Test
  void stopAllWithNoReaderCountsTheStagesItLeaves() {
    PoolManager manager = new PoolManager();
    queueThreeStagesAndATask(manager.create("test", name -> pool(builder().threads(1))));

    manager.stopAll(Duration.ZERO);

    assertThat(logged)
        .anyMatch(line -> line.getMessage().matches(".*3 CompletableFuture stages.*never.*"));
  }

  @Test
  void stopAllLeavesTheStagesToItsReader() {
    PoolManager manager = new PoolManager();
    queueThreeStagesAndATask(manager.create("test", name -> pool(builder().threads(1))));

    manager.stopAll(Duration.ZERO, report -> assertThat(report.handedBack()).hasSize(3));

    assertThat(logged).isEmpty();
  }

  @Test
  void stagesThatTheJdksPolicyDiscardsAreLoggedOnceAMinute() {
    ThreadPool pool =
        pool(
            builder().threads(1).queueCapacity(0).whenFull(new ThreadPoolExecutor.DiscardPolicy()));

    queueThreeStagesAndATask(pool);

    assertThat(logged)
        .singleElement()
        .matches(line -> line.getMessage().contains("dropped a CompletableFuture stage"));
  }

  @Test
  void stageThatIsCancelledWithItsKeyIsLogged() {
    ThreadPool pool = pool(builder().threads(1));
    occupy(pool, 1);
    CompletableFuture<Void> stage = CompletableFuture.runAsync(NOTHING, pool.executorForKey(1));

    pool.tasksOf(1).cancel();

    assertThat(stage).isNotDone();
    assertThat(logged)
        .anyMatch(line -> line.getMessage().contains("dropped a CompletableFuture stage"));
  }

  private void queueThreeStagesAndATask(ThreadPool pool) {
    occupy(pool, 1);
    for (int i = 0; i < 3; i++) {
      runAsync(NOTHING, pool);
    }
    pool.submit(NOTHING);
  }
}
