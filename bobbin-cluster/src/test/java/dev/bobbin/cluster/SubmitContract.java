package dev.bobbin.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JavaType;
import dev.bobbin.cluster.TaskFailedException.Reason;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

/** What a submitter is promised, on a server and embedded alike. */
abstract class SubmitContract extends Fixture {
  record Line(String item, BigDecimal price, ZonedDateTime at, Optional<String> note) {}

  record Box(@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) Object content) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonSubTypes(@JsonSubTypes.Type(value = Circle.class, name = "circle"))
  sealed interface Shape {}

  record Circle(int radius) implements Shape {}

  record Classes(List<Class<?>> values, Map<Class<?>, String> keys, List<JavaType> types) {}

  abstract ClusterQueue open(ClusterQueueBuilder builder);

  ClusterQueue open() {
    return open(builder());
  }

  @Test
  void genericValuesComeBackExactly() throws Exception {
    var lines = new TypeReference<List<Line>>() {};
    var copy = TaskType.of("copy", lines, lines);
    ClusterQueue queue = open();
    queue.worker().handle(copy, (argument, attempt) -> argument).start();
    var at = ZonedDateTime.parse("2030-01-02T03:04:05.000000006+01:00[Europe/Paris]");
    var sent = List.of(new Line("é😀\"\n", new BigDecimal("1.10"), at, Optional.of("rush")));

    assertThat(result(queue.submit(copy, sent))).isEqualTo(sent).isNotSameAs(sent);
  }

  @Test
  void subtypesKeepTheirNames() throws Exception {
    var wrap =
        TaskType.of("wrap", new TypeReference<Shape>() {}, new TypeReference<List<Shape>>() {});
    ClusterQueue queue = open();
    queue.worker().handle(wrap, (shape, attempt) -> List.of(shape)).start();

    assertThat(result(queue.submit(wrap, new Circle(3)))).containsExactly(new Circle(3));
  }

  @Test
  void idCannotBeginALineOfTheLog() {
    ClusterQueue queue = open(builder());
    worker(queue).start();
    TaskType<String, String> unknown = TaskType.of("new\nFORGED", String.class, String.class);

    ClusterTask<String> task = queue.task(unknown, "").id("id\nFORGED").submit();

    assertThat(failure(task, Reason.UNKNOWN_TYPE).getMessage().lines()).hasSize(1);
    assertThat(log.toString()).contains("id\\nFORGED").doesNotContain("\nFORGED");
  }

  @Test
  void namesAndIdsAreJustText() throws Exception {
    String text = "{a} \"b\"\r\n%s: é😀";
    var type = TaskType.of(text, String.class, String.class);
    ClusterQueue queue = open(ClusterQueue.builder(text));
    queue.worker().handle(type, (argument, attempt) -> attempt.taskId()).start();

    assertThat(result(queue.task(type, "").id(text).submit())).isEqualTo(text);
  }

  @Test
  void taskNeedsNeitherArgumentNorResult() throws Exception {
    var ping = TaskType.of("ping", Void.class, Void.class);
    ClusterQueue queue = open();
    queue.worker().handle(ping, (nothing, attempt) -> null).start();

    assertThat(result(queue.submit(ping, null))).isNull();
  }

  @Test
  void oneThreadRunsABatchInOrder() throws Exception {
    ClusterQueue queue = open();
    release.countDown();
    worker(queue).threads(1).start();

    assertThat(result(queue.submitAll(HOLD, numbers(50)).get(49))).isEqualTo("49#1");
    assertThat(holding).isEqualTo(numbers(50));
  }

  @Test
  void largeTasksAndResultsSpanSeveralReplies() throws Exception {
    ClusterQueue queue = open();
    String large = "x".repeat(1_000_000);
    var tasks = queue.submitAll(ECHO, Collections.nCopies(7, large));
    worker(queue).threads(20).start();

    for (var task : tasks) {
      assertThat(result(task).equals(large)).isTrue();
    }
  }

  @Test
  void delayedTaskIsNotEarlyAndHoldsNobodyUp() throws Exception {
    ClusterQueue queue = open();
    worker(queue).start();
    var distant = queue.task(ECHO, "distant").delay(Duration.ofDays(1)).submit();
    long start = System.nanoTime();
    var soon = queue.task(ECHO, "soon").delay(Duration.ofMillis(300)).submit();

    assertThat(result(soon)).isEqualTo("soon");
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(300));
    assertThat(distant.isDone()).isFalse();
  }

  @Test
  void sameIdIsQueuedOnceBeforeAndAfterItRuns() throws Exception {
    ClusterQueue queue = open(builder().capacity(1));
    var first = queue.task(HOLD, "first").id("order {7}: é").submit();
    var second = queue.task(HOLD, "second").id("order {7}: é").submit();
    release.countDown();
    worker(queue).start();

    assertThat(List.of(result(first), result(second))).containsOnly("first#1");
    assertThat(result(queue.task(HOLD, "third").id(first.id()).submit())).isEqualTo("first#1");
    assertThat(holding).containsExactly("first");
  }

  @Test
  void resultExpiresAndFreesItsId() throws Exception {
    ClusterQueue queue = open(builder().keepResults(Duration.ofMillis(50)));
    worker(queue).start();
    result(queue.task(ECHO, "old").id("id").submit());

    eventually(() -> assertThat(queue.find(ECHO, "id")).isEmpty());
    assertThat(result(queue.task(ECHO, "new").id("id").submit())).isEqualTo("new");
  }

  @Test
  void fullQueueRefusesWholeBatchAndCountsDelayedAndRunningTasks() {
    ClusterQueue queue = open(builder().capacity(3));
    worker(queue).start();
    queue.task(ECHO, "delayed").delay(Duration.ofDays(1)).submit();
    queue.submit(HOLD, "running");
    awaitHolding(1);

    assertThatThrownBy(() -> queue.submitAll(HOLD, numbers(2)))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContainingAll(name, "full (2/3");
    assertThat(queue.size()).isEqualTo(2);
    queue.submit(HOLD, "last");
    assertThatThrownBy(() -> queue.submit(ECHO, "")).hasMessageContaining("full (3/3");
  }

  @Test
  void whatIsTooLargeOrNotJsonIsRefused() {
    ClusterQueue queue = open();
    var anything = TaskType.of("anything", Object.class, Object.class);

    assertThatThrownBy(() -> queue.submit(ECHO, "é".repeat(600_000)))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("maxTaskBytes is 1048576");
    assertThatThrownBy(() -> queue.submitAll(ECHO, numbers(10_001))).hasMessageContaining("10000");
    assertThatThrownBy(() -> queue.submitAll(ECHO, Collections.nCopies(17, "x".repeat(1_000_000))))
        .hasMessageContaining("16 MiB");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> queue.submit(anything, new Object()))
        .withMessageContaining("cannot be written as JSON");
    assertThat(queue.size()).isZero();
  }

  @Test
  void badTasksFailAloneAndSayWhy() throws Exception {
    ClusterQueue queue = open(builder().maxTaskBytes(200));
    var odd = TaskType.of("odd", Integer.class, Object.class);
    worker(queue)
        .threads(1)
        .handle(
            odd,
            (kind, attempt) ->
                switch (kind) {
                  case 0 -> throw new IOException("disk on fire");
                  case 1 -> throw new StackOverflowError();
                  case 2 -> "x".repeat(300);
                  case 3 -> Format.version("{");
                  default -> new Object();
                })
        .start();
    var tasks = queue.submitAll(odd, List.of(0, 1, 2, 3, 4));

    assertThat(failure(tasks.get(0), Reason.THREW)).hasMessageContaining("IOException: disk on");
    assertThat(failure(tasks.get(1), Reason.THREW)).hasMessageContaining("StackOverflowError");
    assertThat(failure(tasks.get(2), Reason.BAD_RESULT)).hasMessageContaining("maxTaskBytes");
    failure(tasks.get(3), Reason.THREW);
    assertThat(failure(tasks.get(4), Reason.BAD_RESULT)).hasMessageContaining("cannot be written");
    assertThat(
            failure(
                queue.submit(TaskType.of("fax", String.class, String.class), ""),
                Reason.UNKNOWN_TYPE))
        .hasMessageContaining("\"fax\", only for [echo, hold, odd]");
    failure(queue.submit(TaskType.of("odd", Double.class, String.class), 1.5), Reason.MALFORMED);
    failure(queue.submit(TaskType.of("echo", String.class, Integer.class), "x"), Reason.BAD_RESULT);
    assertThat(result(queue.submit(ECHO, "fine"))).isEqualTo("fine");
    assertThat(log).contains("disk on fire", "at dev.bobbin.cluster.SubmitContract");
  }

  @Test
  void storedJsonCannotNameAClass() {
    ClusterQueue queue = open();
    queue.worker().handle(TaskType.of("box", Box.class, String.class), (box, run) -> "ran").start();
    var forged = Map.of("content", List.of("java.util.ArrayList", List.of()));

    var task = queue.submit(TaskType.of("box", Object.class, String.class), forged);

    assertThat(failure(task, Reason.MALFORMED)).hasMessageContaining("denied");
  }

  @Test
  void storedJsonCannotFillAFieldThatHoldsAClass() {
    ClusterQueue queue = open();
    var classes = TaskType.of("classes", Classes.class, String.class);
    queue.worker().handle(classes, (argument, attempt) -> "ran").start();
    String named = "java.util.Random";
    var forged =
        List.of(
            Map.of("values", List.of(named)),
            Map.of("keys", Map.of(named, "")),
            Map.of("types", List.of(named)));

    for (var task : queue.submitAll(TaskType.of("classes", Object.class, String.class), forged)) {
      assertThat(failure(task, Reason.MALFORMED)).hasMessageContaining("may not name a class");
    }
  }

  @Test
  void cancelledTaskNeverStartsAndARunningOnesResultIsDropped() throws Exception {
    ClusterQueue queue = open();
    worker(queue).threads(1).start();
    var running = queue.submit(HOLD, "running");
    var waiting = queue.submit(HOLD, "waiting");
    var delayed = queue.task(HOLD, "delayed").delay(Duration.ofDays(1)).submit();
    awaitHolding(1);

    assertThat(running.cancel(true)).isTrue();
    assertThat(waiting.cancel(false)).isTrue();
    assertThat(queue.cancel(delayed.id())).isTrue();
    assertThat(queue.size()).isZero();
    release.countDown();
    var later = queue.submit(ECHO, "later");
    result(later);

    assertThat(holding).containsExactly("running");
    assertThatThrownBy(() -> result(delayed)).isInstanceOf(CancellationException.class);
    assertThat(queue.find(HOLD, running.id()).orElseThrow().isCancelled()).isTrue();
    assertThat(List.of(later.cancel(true), queue.cancel(later.id()), queue.cancel("none")))
        .containsOnly(false);
  }

  @Test
  void manyCallbacksMayWaitForOtherTasksAtOnce() throws Exception {
    ClusterQueue queue = open();
    // More than there are callback threads, and all queued before any of those that they await.
    var chained =
        queue.submitAll(ECHO, numbers(100)).stream()
            .map(ClusterTask::toCompletableFuture)
            .map(first ->
                first.thenApply(
                    text -> queue.submit(ECHO, text + "b").toCompletableFuture().join()))
            .toList();
    worker(queue).threads(1).start();

    eventually(() -> assertThat(chained).allMatch(CompletableFuture::isDone));
    assertThat(result(chained.get(99))).isEqualTo("99b");
  }

  @Test
  void waitingForACopyEndsWithTheCopy() {
    var task = open().submit(ECHO, "nobody works");

    assertThat(task.toCompletableFuture().completeOnTimeout("late", 1, MILLISECONDS).join())
        .isEqualTo("late");
    assertThat(task.isDone()).isFalse();
  }

  @Test
  void closingEndsFuturesAndRefusesMore() {
    ClusterQueue queue = open();
    var task = queue.submit(ECHO, "nobody works");
    var copy = task.toCompletableFuture();

    queue.close();

    failure(task, Reason.CLOSED);
    assertThatThrownBy(() -> result(copy)).hasCauseInstanceOf(TaskFailedException.class);
    assertThatThrownBy(() -> queue.submit(ECHO, "")).isInstanceOf(RejectedExecutionException.class);
    assertThatIllegalStateException().isThrownBy(queue::size);
    assertThatIllegalStateException().isThrownBy(() -> worker(queue).start());
  }
}
