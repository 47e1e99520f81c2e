package dev.bobbin.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.ThreadPool;
import dev.bobbin.cluster.TaskFailedException.Reason;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a worker promises, on a server and embedded alike. */
abstract class WorkerContract extends SubmitContract {
  @Test
  void workersTakeOnlyWhatTheyCanStart() {
    ClusterQueue queue = open();
    queue.submitAll(HOLD, numbers(20));
    ClusterWorker small = worker(queue).threads(1).start();
    awaitHolding(1);
    ClusterWorker large = worker(queue).threads(4).start();
    awaitHolding(5);
    small.pool().resize(3, 3);
    awaitHolding(7);

    assertThat(holding).containsExactlyInAnyOrderElementsOf(numbers(7));
    assertThat(small.pool().getQueueSize() + large.pool().getQueueSize()).isZero();
  }

  @Test
  void pausedWorkerLeavesTasksToOthers() throws Exception {
    ClusterQueue queue = open();
    ClusterWorker paused = worker(queue).start();
    paused.pool().pause();
    var tasks = queue.submitAll(ECHO, numbers(5));
    worker(queue).start();

    for (var task : tasks) {
      result(task);
    }
    assertThat(paused.pool().getCompletedTaskCount()).isZero();
  }

  @Test
  void refusalByThePoolLosesNeitherTaskNorSlot() throws Exception {
    ClusterQueue queue = open();
    ThreadPool pool = worker(queue).threads(1).start().pool();
    var working = pool.getThreadFactory();
    pool.setThreadFactory(work -> null);
    var task = queue.submit(HOLD, "refused");
    eventually(() -> assertThat(log).contains("goes back to its queue"));

    pool.setThreadFactory(working);
    release.countDown();

    assertThat(result(task)).isEqualTo("refused#1");
  }

  @Test
  void leavingWorkerFinishesItsTaskWhileOthersCarryOn() throws Exception {
    ClusterQueue queue = open();
    ClusterWorker leaver = worker(queue).start();
    var running = queue.submit(HOLD, "running");
    awaitHolding(1);
    Thread closer = new Thread(leaver::close);
    closer.start();
    eventually(() -> assertThat(closer.getState()).isEqualTo(Thread.State.TIMED_WAITING));
    worker(queue).start();

    assertThat(result(queue.submit(ECHO, "meanwhile"))).isEqualTo("meanwhile");
    assertThat(closer.isAlive()).isTrue();
    release.countDown();
    closer.join();
    assertThat(result(running)).isEqualTo("running#1");
    assertThat(holding).hasSize(1);
    eventually(() -> assertThat(leaver.pool().isTerminated()).isTrue());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void interruptedTaskGoesBackAndKeepsItsAttempts(boolean throughThePool) throws Exception {
    ClusterQueue queue = open();
    ClusterWorker stopped = worker(queue).lease(Duration.ofDays(1)).start();
    var task = queue.submit(HOLD, "slow");
    awaitHolding(1);

    if (throughThePool) {
      stopped.pool().shutdownNow();
    } else {
      stopped.stop(Duration.ofMillis(10));
    }
    worker(queue).start();
    awaitHolding(2);
    release.countDown();

    assertThat(result(task)).isEqualTo("slow#1");
  }

  @Test
  void whatAnInterruptedTaskReturnsIsNotItsResult() throws Exception {
    ClusterQueue queue = open();
    var tasks = queue.submitAll(ECHO, numbers(50));
    TaskHandler<String, String> untilInterrupted =
        (text, attempt) -> {
          holding.add(text);
          try {
            release.await();
            return text;
          } catch (InterruptedException interrupt) {
            return "half done";
          }
        };
    ClusterWorker stopped = queue.worker().threads(50).handle(ECHO, untilInterrupted).start();
    awaitHolding(50);

    stopped.stop(Duration.ZERO);
    worker(queue).start();

    for (var task : tasks) {
      assertThat(result(task)).isNotEqualTo("half done");
    }
  }

  @Test
  void taskCannotWaitForItsOwnWorkerToLeave() {
    ClusterQueue queue = open();
    queue
        .worker()
        .handle(
            ECHO,
            (text, attempt) -> {
              queue.close();
              return text;
            })
        .start();

    assertThat(failure(queue.submit(ECHO, ""), Reason.THREW)).hasMessageContaining("its own task");
  }
}
