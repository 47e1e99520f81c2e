package dev.bobbin.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bobbin.StopReport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

class ConsumeTest extends ChildProcesses {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final int LENGTH = 20;

  private final Partition troubled = new Partition("troubled", LENGTH);
  private final Partition healthy = new Partition("healthy", LENGTH);
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private final CountDownLatch unblocked = new CountDownLatch(1);
  private Thread poller;

  @Test
  void blockedPartitionFetchesOneWindowAndHoldsUpNoOther() throws Exception {
    Future<StopReport> run =
        inBackground(
            consumer((partition, offset) -> {
              if (partition == troubled) {
                unblocked.await();
              }
            }));
    try {
      await().atMost(PATIENCE).until(() -> healthy.committed() == LENGTH);
      assertThat(troubled.fetched()).isEqualTo(PartitionConsumer.WINDOW);
    } finally {
      unblocked.countDown();
    }

    run.get();
    assertThat(troubled.committed()).isEqualTo(LENGTH);
  }

  @Test
  void nothingIsHandledOrCommittedPastAFailure() throws Exception {
    IOException failure = new IOException("bad message");
    List<Long> handled = new CopyOnWriteArrayList<>();

    consumer(
            (partition, offset) -> {
              if (partition == troubled) {
                handled.add(offset);
                if (offset == 5) {
                  await().atMost(PATIENCE).until(() -> troubled.fetched() > 6);
                  throw failure;
                }
              }
            })
        .run();

    assertThat(handled).containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
    assertThat(troubled.committed()).isEqualTo(5);
    assertThat(healthy.committed()).isEqualTo(LENGTH);
    assertThat(failures).containsExactly(failure);
  }

  @Test
  void stopCommitsTheRunningMessageAndStartsNoOther() throws Exception {
    CountDownLatch started = new CountDownLatch(2);
    PartitionConsumer consumer =
        consumer((partition, offset) -> {
          started.countDown();
          unblocked.await();
        });
    Future<StopReport> run = inBackground(consumer);
    try {
      started.await();
      consumer.requestStop();
      await().atMost(PATIENCE).until(this::pollerAwaitsTheRunningMessages);
    } finally {
      unblocked.countDown();
    }

    assertThat(run.get().finished()).isEqualTo(2);
    assertThat(troubled.committed()).isEqualTo(1);
    assertThat(healthy.committed()).isEqualTo(1);
  }

  @Test
  void demoEndsByItselfWithTheFaultyPartitionHalted() throws Exception {
    Ended ended = run(demo("consume"));

    assertThat(restartOffset(ended, "quick")).isEqualTo(8);
    assertThat(restartOffset(ended, "slow")).isEqualTo(8);
    assertThat(restartOffset(ended, "faulty")).isEqualTo(3);
    assertThat(ended.out()).containsOnlyOnce("faulty cannot handle 3");
    assertThat(ended.err()).isEmpty();
    assertThat(ended.status()).isZero();
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "has no SIGTERM")
  void sigtermLeavesExactlyTheHandledMessagesCommitted() throws Exception {
    Process process = start(demo("consume", "--endless"));
    try {
      await()
          .atMost(PATIENCE)
          .until(() ->
              Stream.of("quick  handled", "slow   handled", "halts")
                  .allMatch(read("out")::contains));
    } finally {
      process.destroy();
    }

    Ended ended = waitFor(process);
    assertThat(restartOffset(ended, "quick")).isPositive();
    assertThat(restartOffset(ended, "slow")).isPositive();
    assertThat(restartOffset(ended, "faulty")).isEqualTo(3);
    assertThat(ended.err()).isEmpty();
    assertThat(ended.status()).as("128 + SIGTERM").isEqualTo(143);
  }

  /** Checks that the messages before it, and no others, were handled in order. */
  private static long restartOffset(Ended ended, String partition) {
    List<Long> restarts = numbersAfter(ended, "%-6s would restart at ".formatted(partition));
    assertThat(restarts).as(ended.out()).hasSize(1);
    assertThat(numbersAfter(ended, "%-6s handled ".formatted(partition)))
        .isEqualTo(LongStream.range(0, restarts.get(0)).boxed().toList());
    return restarts.get(0);
  }

  private static List<Long> numbersAfter(Ended ended, String prefix) {
    return ended.lines().stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> Long.valueOf(line.substring(prefix.length()).split(",")[0]))
        .toList();
  }

  private Future<StopReport> inBackground(PartitionConsumer consumer) {
    FutureTask<StopReport> run = new FutureTask<>(consumer::run);
    poller = new Thread(run);
    poller.start();
    return run;
  }

  private boolean pollerAwaitsTheRunningMessages() {
    return Stream.of(poller.getStackTrace())
        .anyMatch(frame -> frame.getMethodName().equals("awaitTermination"));
  }

  private PartitionConsumer consumer(PartitionConsumer.Handler handler) {
    return new PartitionConsumer(List.of(troubled, healthy), handler, failures::add);
  }
}
