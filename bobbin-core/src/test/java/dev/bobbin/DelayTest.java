package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code delay} and {@code at}, on a pool that is no scheduler. */
class DelayTest extends TaskOptionsFixture {
  private ThreadPoolBuilder manual() {
    return builder().threads(1).timeSource(time);
  }

  @Test
  void taskStartsAtItsTimeAndNoSooner() throws Exception {
    ThreadPool pool = pool(manual());
    Task<Instant> delayed = pool.task(time::instant).delay(HOUR).submit();
    Task<Instant> timed = pool.task(time::instant).at(Instant.EPOCH.plusSeconds(90)).submit();

    time.runFor(HOUR.minusNanos(1));
    assertThat(timed.resultNow()).isEqualTo(Instant.EPOCH.plusSeconds(90));
    assertThat(delayed.status()).isEqualTo(Task.Status.QUEUED);
    time.runFor(INSTANT);

    assertThat(delayed.resultNow()).isEqualTo(Instant.EPOCH.plus(HOUR));
  }

  @Test
  void onTheRealClocks() throws Exception {
    ThreadPool pool = pool(builder());
    Instant due = Instant.now().plusMillis(20);

    assertThat(resultOf(pool.task(() -> Instant.now()).at(due).submit())).isAfterOrEqualTo(due);
    assertThat(resultOf(named(pool, "delayed").delay(Duration.ofMillis(1)).submit()))
        .isEqualTo("delayed");
  }

  @Test
  void takesItsPlaceInItsKeyWhenItComesDue() {
    ThreadPool pool = pool(manual().threads(2));
    named(pool, "delayed").key("k").delay(SECOND).submit();
    stubborn(pool, "holder").key("k").submit();
    named(pool, "before").key("k").submit();
    time.advance(SECOND);
    named(pool, "after").key("k").submit();

    letStubbornReturn();

    awaitStarts(4);
    assertThat(started).containsExactly("holder", "before", "delayed", "after");
  }

  @Test
  void timeoutsCountFromWhenItComesDue() {
    ThreadPool pool = busy(manual());
    Task<String> overall = named(pool, "overall").delay(HOUR).timeout(SECOND).submit();
    Task<String> queued = named(pool, "queued").delay(HOUR).queueTimeout(SECOND).submit();
    time.advance(HOUR);
    assertThat(pool.getQueue()).containsExactly(overall, queued);

    time.advance(SECOND);

    assertFailureOf(overall).isInstanceOf(TimeoutException.class);
    assertFailureOf(queued).isInstanceOf(TimeoutException.class);
  }

  @Test
  void getsIntoAFullPoolAndAFullGroupAndIsNeverEvicted() throws Exception {
    ThreadPool pool =
        busy(manual().queueCapacity(1).groupLimits(1, 1).whenFull(Overflow.discardOldest()));
    Task<String> delayed = named(pool, "delayed").group("g").delay(SECOND).submit();
    named(pool, "filler").group("g").submit();
    time.advance(SECOND);

    IntStream.range(0, 3).forEach(_ -> named(pool, "evicting").group("g").submit());
    IntStream.range(0, 3).forEach(_ -> pool.execute(NOTHING));
    release();

    assertThat(resultOf(delayed)).isEqualTo("delayed");
  }

  @Test
  void timeThatHasComeIsAnOrdinarySubmission() {
    ThreadPool pool = busy(manual().queueCapacity(0));

    assertThatThrownBy(pool.task(NOTHING).delay(Duration.ZERO)::submit)
        .hasMessageContaining("queue full");
    assertThatThrownBy(pool.task(NOTHING).at(Instant.MIN)::submit)
        .hasMessageContaining("queue full");
  }

  @Test
  void failsIfItsKeyIsHaltedWhenItComesDue() {
    ThreadPool pool = pool(manual());
    Task<String> delayed = named(pool, "delayed").key("k").delay(SECOND).submit();
    assertFailureOf(failing(pool, "first", 1).key("k").haltKeyOnFailure().submit())
        .hasMessage("attempt 1");

    time.runFor(SECOND);

    assertFailureOf(delayed)
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("halted");
  }

  @Test
  void countsAgainstTheCapOnTimersUntilItIsCancelled() {
    ThreadPool pool = pool(onManualTime().maxPendingTimers(1));
    TaskBuilder<String> later = named(pool, "later").delay(HOUR);
    Task<String> first = later.submit();
    assertThat(pool.getQueue()).containsExactly(first);
    assertThatThrownBy(later::submit).hasMessageContaining("maxPendingTimers");

    first.cancel(false);

    assertThat(pool.remove(later.submit())).isTrue();
    assertThat(pool.getQueue()).isEmpty();
  }

  @Test
  void cancelledTaskIsNotKept() {
    ThreadPool pool = pool(manual());
    Task<?> task = pool.task(NOTHING).at(Instant.MAX).submit();
    WeakReference<Object> reference = new WeakReference<>(task);

    task.cancel(false);
    task = null;

    waitUntilCollected(reference);
    assertThat(pool.isShutdown()).isFalse();
  }

  @Test
  void stillRunsAfterShutdownAndRetriesToo() throws Exception {
    ThreadPool pool = pool(manual());
    Task<String> task =
        failing(pool, "late", 1).key("k").retry(Retry.attempts(2)).delay(HOUR).submit();

    pool.shutdown();

    assertThatThrownBy(named(pool, "refused").delay(HOUR)::submit)
        .hasMessageContaining("shut down");
    time.runFor(HOUR.plus(SECOND));
    assertThat(task.resultNow()).isEqualTo("late");
    assertThat(pool.awaitTermination(30, SECONDS)).isTrue();
  }

  @Test
  void stopCancelsItAndShutdownNowHandsItBack() throws Exception {
    ThreadPool stopped = pool(manual());
    ThreadPool aborted = pool(manual());
    Task<String> cancelled = named(stopped, "cancelled").delay(HOUR).submit();
    Task<String> handedBack = named(aborted, "handed back").delay(HOUR).submit();

    assertThat(stopped.stop(HOUR).cancelled()).containsExactly(cancelled);
    assertThat(aborted.shutdownNow()).containsExactly(handedBack);

    assertThat(cancelled).isCancelled();
    handedBack.run();
    assertThat(handedBack.resultNow()).isEqualTo("handed back");
  }

  @Test
  void taskThatAWorkerDelaysDuringStopIsRefusedWhateverThePolicy() throws Exception {
    ThreadPool pool = pool(manual().whenFull(Overflow.callerRuns()));
    Future<?> parent =
        pool.submit(() -> {
          waitUntil(pool::isShutdown);
          named(pool, "too soon").delay(HOUR).submit();
        });

    pool.stop(HOUR);

    assertFailureOf(parent).hasMessageContaining("shut down");
    assertThat(started).isEmpty();
  }

  @Test
  void keyThatThrowsAnErrorFailsOnlyItsTask() throws Exception {
    ThreadPool pool = pool(manual());
    List<Object> cyclic = new ArrayList<>();
    cyclic.add(List.of(cyclic));
    Task<String> broken = named(pool, "broken").key(cyclic).delay(SECOND).submit();
    Task<String> sound = named(pool, "sound").delay(SECOND).submit();
    time.advance(SECOND);

    finish(pool);

    assertThat(broken.exceptionNow()).isInstanceOf(StackOverflowError.class);
    assertThat(sound.resultNow()).isEqualTo("sound");
  }

  @Test
  void stopLeavesItsCallbacksToAnotherThread() {
    ThreadPool pool = pool(manual());
    CompletableFuture<Thread> caller = new CompletableFuture<>();
    named(pool, "cancelled")
        .delay(HOUR)
        .submit()
        .onComplete((_, _) -> caller.complete(Thread.currentThread()));

    pool.stop(SECOND);

    assertThat(caller.join()).isNotSameAs(Thread.currentThread());
  }

  @Test
  void cancelBeforeItIsDueNeitherCountsNorHaltsItsKey() {
    ThreadPool pool = pool(manual());

    named(pool, "cancelled").key("k").haltKeyOnFailure().delay(HOUR).submit().cancel(false);

    assertThat(pool.tasksOf("k").isHalted()).isFalse();
    assertThat(pool.stats().cancelled()).isZero();
  }

  @Test
  void abandonedSinglePoolStillRunsIt() throws Exception {
    ThreadPool pool = Pools.single("abandoned");
    WeakReference<Object> reference = new WeakReference<>(pool);
    Task<Thread> task = pool.task(Thread::currentThread).delay(Duration.ofMillis(300)).submit();

    pool = null;
    waitUntilCollected(reference);

    assertThat(resultOf(task).join(Duration.ofSeconds(30))).isTrue();
  }
}
