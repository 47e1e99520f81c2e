package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks with equal keys run one at a time, in order. */
class KeyTest extends TaskOptionsFixture {
  private static final String KEY = "account";

  @Test
  void equalKeysRunInOrderAndSeeEachOthersWrites() throws Exception {
    ThreadPool pool = pool(builder().threads(4));
    List<Integer> unguarded = new ArrayList<>();
    List<Integer> numbers = IntStream.range(0, 10_000).boxed().toList();

    numbers.forEach(number -> pool.task(() -> unguarded.add(number)).key(List.of(KEY)).submit());

    finish(pool);
    assertThat(unguarded).isEqualTo(numbers);
  }

  @Test
  void differentKeysRunInParallelEvenWithOneHashCode() {
    ThreadPool pool = pool(builder().threads(2));
    pool.task(blocker()).key("Aa").submit();
    pool.task(blocker()).key("BB").submit();
    waitUntil(() -> blocked.get() == 2);
  }

  @Test
  void waitingKeyHoldsNoThread() throws Exception {
    ThreadPool pool = pool(builder().threads(0, 8));
    for (int i = 0; i < 20; i++) {
      pool.task(blocker()).key(KEY).submit();
    }
    waitUntil(() -> blocked.get() == 1);

    assertThat(pool.getLargestPoolSize()).isOne();
    assertThat(pool.getActiveCount()).isOne();
    assertThat(pool.getQueue()).hasSize(19);
    assertThat(resultOf(named(pool, "other").key("other").submit())).isEqualTo("other");
  }

  @Test
  void waitingTasksCountAgainstTheBoundAndMayUseThePlacesOfIdleThreads() {
    ThreadPool pool = pool(builder().threads(4).queueCapacity(2));
    TaskBuilder<?> task = pool.task(blocker()).key(KEY);
    IntStream.range(0, 4 + 2).forEach(unused -> task.submit());

    assertThatThrownBy(task::submit).isInstanceOf(RejectedExecutionException.class);
    assertThat(pool.tasksOf(KEY).count()).isEqualTo(6);
    assertThat(fill(pool)).isZero();
  }

  @Test
  void keyStaysHeldThroughBackOff() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    backingOff(pool, failing(pool, "flaky", 1).key(KEY));
    named(pool, "next").key(KEY).submit();
    flush(pool);
    assertThat(pool.tasksOf(KEY).count()).isEqualTo(2);

    time.advance(HOUR);

    finish(pool);
    assertThat(started).containsExactly("flaky", "flaky", "next");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keyStaysHeldUntilAnEndedBodyHasReturned(boolean byTimeout) throws Exception {
    ThreadPool pool = pool(onManualTime().threads(2));
    Task<String> holder = stubborn(pool, "holder").key(KEY).timeout(SECOND).submit();
    Task<String> next = named(pool, "next").key(KEY).submit();
    awaitStarts(1);

    if (byTimeout) {
      time.advance(SECOND);
      assertFailureOf(holder).isInstanceOf(TimeoutException.class);
    } else {
      holder.cancel(true);
    }

    flush(pool);
    assertThat(next.status()).isEqualTo(Task.Status.QUEUED);
    letStubbornReturn();
    assertThat(resultOf(next)).isEqualTo("next");
  }

  @Test
  void taskThatFailsExpiresOrIsTakenOutDoesNotBlockItsKey() throws Exception {
    ThreadPool pool = busy(onManualTime().threads(1));
    Task<String> expired = named(pool, "expired").key(KEY).timeout(SECOND).submit();
    Task<String> removed = named(pool, "removed").key(KEY).submit();
    failing(pool, "failed", 1).key(KEY).submit();
    Task<String> cancelled = named(pool, "cancelled").key(KEY).submit();
    named(pool, "last").key(KEY).submit();

    time.advance(SECOND);
    assertFailureOf(expired).isInstanceOf(TimeoutException.class);
    assertThat(pool.remove(removed)).isTrue();
    cancelled.cancel(false);

    finish(pool);
    assertThat(started).containsExactly("failed", "last");
  }

  @Test
  void failureHaltsTheKeyUntilItIsResumed() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    KeyedTasks tasks = pool.tasksOf(KEY);
    Task<String> failed = failing(pool, "failed", 1).key(KEY).haltKeyOnFailure().submit();
    Task<String> later = named(pool, "later").key(KEY).submit();
    assertThat(tasks.isHalted()).isFalse();
    release();

    assertFailureOf(failed).hasMessage("attempt 1");

    assertThat(tasks.isHalted()).isTrue();
    assertThat(later).isCancelled();
    assertThatThrownBy(() -> named(pool, "refused").key(KEY).submit())
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContainingAll("Pool \"test\"", "key \"account\" is halted", "Resume the key");
    resultOf(named(pool, "other").key("other").submit());
    tasks.resume();
    resultOf(named(pool, "resumed").key(KEY).submit());
    assertThat(started).containsExactly("failed", "other", "resumed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void waitingTaskThatEndsHaltsOnlyWhatComesAfterIt(boolean byTimeout) throws Exception {
    ThreadPool pool = busy(onManualTime().threads(1));
    named(pool, "earlier").key(KEY).submit();
    Task<String> task = named(pool, "ended").key(KEY).haltKeyOnFailure().timeout(SECOND).submit();
    Task<String> later = named(pool, "later").key(KEY).submit();

    if (byTimeout) {
      time.advance(SECOND);
      assertFailureOf(task).isInstanceOf(TimeoutException.class);
    } else {
      task.cancel(false);
    }

    assertThat(later).isCancelled();
    assertThat(pool.tasksOf(KEY).isHalted()).isTrue();
    finish(pool);
    assertThat(started).containsExactly("earlier");
  }

  @Test
  void failureThatIsRetriedHaltsNothing() throws Exception {
    ThreadPool pool = pool(builder());
    failing(pool, "flaky", 2).key(KEY).haltKeyOnFailure().retry(atOnce(3)).submit();
    assertThat(resultOf(named(pool, "next").key(KEY).submit())).isEqualTo("next");
  }

  @Test
  void bodyThatReturnsLateDoesNotHaltAResumedKeyAgain() throws Exception {
    ThreadPool pool = pool(builder());
    Task<String> task = stubborn(pool, "cancelled").key(KEY).haltKeyOnFailure().submit();
    awaitStarts(1);
    task.cancel(true);
    pool.tasksOf(KEY).resume();
    Task<String> next = named(pool, "next").key(KEY).submit();

    letStubbornReturn();

    assertThat(resultOf(next)).isEqualTo("next");
  }

  @Test
  void tasksOfOneKeyAreCountedAndCancelled() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    KeyedTasks tasks = pool.tasksOf(KEY);
    assertThat(tasks.count()).isZero();
    Task<String> running = hanging(pool, "running").key(KEY).submit();
    Task<String> waiting = named(pool, "waiting").key(KEY).submit();
    named(pool, "other").key("other").submit();
    awaitStarts(1);
    assertThat(tasks.count()).isEqualTo(2);

    assertThat(tasks.cancel()).isEqualTo(2);

    assertThat(List.of(running, waiting)).allMatch(Task::isCancelled);
    assertThat(tasks.count()).isZero();
    assertThat(tasks.cancel()).isZero();
    resultOf(named(pool, "afterwards").key(KEY).submit());
    assertThat(started).containsExactly("running", "other", "afterwards");
  }

  @Test
  void keyThatChangesWhileItIsHeldIsStillPassedOn() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    List<String> mutable = new ArrayList<>();
    named(pool, "first").key(mutable).submit();
    named(pool, "second").key(mutable).submit();

    mutable.add("changed");

    finish(pool);
    assertThat(started).containsExactly("first", "second");
  }

  @Test
  void shutdownFinishesTheWholeMailbox() throws Exception {
    ThreadPool pool = busy(builder().threads(3));
    List<String> names = List.of("first", "second", "third");
    names.forEach(name -> named(pool, name).key(KEY).submit());

    pool.shutdown();

    finish(pool);
    assertThat(started).isEqualTo(names);
  }

  @Test
  void shutdownNowHandsTheMailboxBackInOrderToBeRunElsewhere() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    named(pool, "first").key(KEY).priority(Priority.LOW).haltKeyOnFailure().submit();
    named(pool, "second").key(KEY).priority(Priority.HIGH).submit();
    named(pool, "third").key(KEY).submit();

    List<Runnable> handedBack = pool.shutdownNow();

    ThreadPool elsewhere = pool(builder().threads(1));
    handedBack.forEach(elsewhere::execute);
    finish(elsewhere);
    assertThat(started).containsExactly("first", "second", "third");
  }

  @Test
  void shutdownNowHandsBackATaskThatBacksOffBeforeThoseBehindIt() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    Retry muchLater = Retry.attempts(2).backOff(HOUR, HOUR);
    Task<String> first = failing(pool, "first", 1).key(KEY).retry(muchLater).submit();
    Task<String> second = named(pool, "second").key(KEY).submit();
    release();
    flush(pool);

    assertThat(pool.shutdownNow()).containsExactly(first, second);
  }

  @Test
  void badKeyIsRefusedByName() {
    ThreadPool pool = pool(builder());
    assertThatNullPointerException()
        .isThrownBy(() -> pool.task(NOTHING).key(null))
        .withMessage("key is null");
    assertThatNullPointerException()
        .isThrownBy(() -> pool.tasksOf(null))
        .withMessage("key is null");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> pool.task(NOTHING).haltKeyOnFailure().submit())
        .withMessage("haltKeyOnFailure: the task has no key");
  }

  @Test
  void taskThatWaitedForItsKeyKeepsItsTurnBeforeYoungerOnes() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    named(pool, "first").key(KEY).submit();
    named(pool, "second").key(KEY).submit();
    named(pool, "younger").submit();
    assertThat(pool.getQueue().toArray()).hasSize(3);

    finish(pool);

    assertThat(started).containsExactly("first", "second", "younger");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 32, 33, 34, 100})
  void endedTasksOfABusyKeyAreNeitherCountedNorKept(int ended) throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    pool.pause();
    List<Reference<?>> futures = new ArrayList<>();
    for (int i = 0; i < ended; i++) {
      futures.add(new WeakReference<>(pool.task(NOTHING).key(KEY).submit()));
    }
    pool.task(blocker()).key(KEY).submit();
    named(pool, "last").key(KEY).submit();
    Caller<Boolean> producer = waiting(() -> pool.tasksOf(KEY).awaitFewerThan(3, HOUR));

    pool.resume();

    assertThat(producer.result()).isTrue();
    waitUntil(() -> blocked.get() == 1);
    futures.forEach(PoolFixture::waitUntilCollected);
    assertThat(pool.tasksOf(KEY).count()).isEqualTo(2);
    assertThat(pool.tasksOf(KEY).cancel()).isEqualTo(2);
    finish(pool);
    assertThat(started).isEmpty();
  }

  @Test
  void shutdownNowKeepsTheOrderOfAKeyWithSeveralPriorities() {
    ThreadPool pool = pool(builder().threads(1));
    hanging(pool, "holder").key(KEY).submit();
    awaitStarts(1);
    pool.pause();
    Task<?> first = named(pool, "first").key(KEY).submit();
    assertThat(pool.getQueue().peek()).isSameAs(first);
    Task<?> second = named(pool, "second").key(KEY).priority(Priority.LOW).submit();
    Task<?> third = named(pool, "third").key(KEY).priority(Priority.HIGH).submit();

    assertThat(List.<Object>copyOf(pool.shutdownNow())).containsExactly(first, second, third);
  }

  @Test
  void clearingTheQueueLeavesNoTaskOfAKey() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    named(pool, "first").key(KEY).submit();
    named(pool, "second").key(KEY).submit();
    named(pool, "other").submit();

    pool.getQueue().clear();

    finish(pool);
    assertThat(started).isEmpty();
  }

  @Test
  void futureOfAnEndedTaskDoesNotKeepItsHeir() {
    ThreadPool pool = busy(builder().threads(1));
    Task<?> kept = pool.task(NOTHING).key(KEY).submit();
    Reference<?> heir = new WeakReference<>(pool.task(NOTHING).key(KEY).submit());
    release();
    waitUntilCollected(heir);
    assertThat(kept).isDone();
  }

  @Test
  void discardOldestDropsATaskThatCameBackBeforeAYoungerOne() {
    ThreadPool pool =
        busy(builder().threads(1).queueCapacity(2).whenFull(Overflow.discardOldest()));
    Task<?> holder = named(pool, "holder").key(KEY).submit();
    Task<?> heir = named(pool, "heir").key(KEY).submit();
    assertThat(pool.getQueue().toArray()).hasSize(2);
    holder.cancel(false);

    named(pool, "younger").submit();
    named(pool, "youngest").submit();

    assertThat(heir).isCancelled();
  }
}
