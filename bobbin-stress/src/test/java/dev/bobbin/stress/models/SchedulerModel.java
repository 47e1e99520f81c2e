package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** A timer that is accepted fires on time, unless it is cancelled or handed back. */
abstract class SchedulerModel extends PoolModel {
  /** Shorter than the timer thread's wait when idle, whose end would hide a lost wake-up. */
  private static final Duration SOON = Duration.ofMillis(100);

  private static final Duration LATE = Duration.ofHours(1);

  @Test
  void timerThreadThatIsLyingDownLearnsOfASoonerTimer() {
    check(
        1,
        () -> {
          Scheduler scheduler = scheduler(10);
          scheduler.prestartCoreThread();
          settle();
          Future<?> late = scheduler.schedule(new Job(), LATE);
          Job job = new Job();
          race(() -> scheduler.schedule(job, SOON));
          assertEquals(0, job.runs(), "early runs");
          pass(SOON);
          late.cancel(false);
          assertAllRan(scheduler, job);
        });
  }

  @Test
  void timerThreadThatIsLeavingStaysOrIsReplaced() {
    check(
        1,
        () -> {
          Scheduler scheduler = scheduler(10);
          scheduler.schedule(new Job(), SOON);
          settle();
          pass(SOON);
          elapse(LATE);
          Job job = new Job();
          race(() -> scheduler.schedule(job, SOON));
          pass(SOON);
          assertAllRan(scheduler, job);
        });
  }

  @Test
  void timerThatIsCancelledAsItFiresLeavesNothingBehind() {
    checkLarge(() -> {
      Scheduler scheduler = scheduler(10);
      Job job = new Job();
      Future<?> timer = scheduler.schedule(job, SOON);
      comeDue();
      race(() -> timer.cancel(false));
      assertTrue(timer.isCancelled() || job.runs() == 1, "cancelled or run");
      assertEmptyAndStop(scheduler);
    });
  }

  @Test
  void periodicTimerThatIsCancelledAsItRunsDoesNotComeBack() {
    check(
        1,
        () -> {
          Scheduler scheduler = scheduler(10);
          Job job = Job.blocking();
          Future<?> timer = scheduler.scheduleWithFixedDelay(job, SOON, LATE);
          comeDue();
          settle();
          job.release();
          race(() -> assertTrue(timer.cancel(false), "cancelled"));
          assertEmptyAndStop(scheduler);
        });
  }

  @Test
  void lastPlaceUnderTheCapGoesToExactlyOneTimer() {
    check(
        1,
        () -> {
          Scheduler scheduler = scheduler(2);
          scheduler.schedule(new Job(), SOON);
          settle();
          Job first = new Job();
          Job second = new Job();
          race(() -> first.offerTo(soon(scheduler)), () -> second.offerTo(soon(scheduler)));
          assertNotEquals(first.wasRefused(), second.wasRefused(), "refusals");
          pass(SOON);
          assertAllRan(scheduler, first.wasRefused() ? second : first);
        });
  }

  @Test
  void timerThatMeetsShutdownIsRunOrRefused() {
    checkLarge(() -> {
      Scheduler scheduler = idleWithCredit();
      Job job = new Job();
      race(() -> job.offerTo(soon(scheduler)), scheduler::shutdown);
      pass(SOON);
      job.assertOneFate(List.of());
      assertTerminated(scheduler);
    });
  }

  @Test
  void periodicTimerThatMeetsShutdownCannotSlipPastThePolicy() {
    checkLarge(() -> {
      Scheduler scheduler = scheduler(10);
      scheduler.schedule(new Job(), SOON);
      settle();
      Executor hourly = job -> scheduler.scheduleAtFixedRate(job, LATE, LATE);
      race(() -> new Job().offerTo(hourly), scheduler::shutdown);
      pass(SOON);
      assertTerminated(scheduler);
    });
  }

  @Test
  void timerThatMeetsShutdownNowIsRefusedOrHandedBack() {
    checkLarge(() -> {
      Scheduler scheduler = idleWithCredit();
      Job job = new Job();
      List<Runnable> handedBack = new ArrayList<>();
      race(() -> job.offerTo(soon(scheduler)), () -> handedBack.addAll(scheduler.shutdownNow()));
      assertEquals(job.wasRefused() ? 0 : 1, handedBack.size(), "handed back");
      assertTerminated(scheduler);
    });
  }

  @Test
  void timerThatFiresDuringShutdownNowIsRunOrHandedBack() {
    checkLarge(() -> {
      Scheduler scheduler = scheduler(10);
      Job job = new Job();
      scheduler.schedule(job, SOON);
      comeDue();
      List<Runnable> handedBack = new ArrayList<>();
      race(() -> handedBack.addAll(scheduler.shutdownNow()));
      assertEquals(1, job.runs() + handedBack.size(), "times run or handed back");
      assertTerminated(scheduler);
    });
  }

  @Test
  void cancellingTheLastTimerEndsASchedulerThatIsShuttingDown() {
    checkLarge(() -> {
      Scheduler scheduler = scheduler(10);
      Future<?> timer = scheduler.schedule(new Job(), LATE);
      settle();
      race(() -> timer.cancel(false), scheduler::shutdown);
      assertTerminated(scheduler);
    });
  }

  /** With a time source it has one stripe, whatever the machine. */
  private Scheduler scheduler(int cap) {
    return Scheduler.builder("model")
        .threads(1)
        .maxPendingTimers(cap)
        .timeSource(() -> System.nanoTime())
        .threadFactory(Model::newThread)
        .whenFull(PoolModel::refuse)
        .build();
  }

  /** Returns a scheduler whose next timer takes the fast path. */
  private Scheduler idleWithCredit() {
    Scheduler scheduler = scheduler(10);
    scheduler.schedule(new Job(), LATE).cancel(false);
    settle();
    return scheduler;
  }

  private static Executor soon(Scheduler scheduler) {
    return job -> scheduler.schedule(job, SOON);
  }

  /** Lets the timer thread fall asleep, and then wakes it for a timer that is due soon. */
  private void comeDue() {
    settle();
    elapse(SOON);
  }

  private void pass(Duration time) {
    elapse(time);
    settle();
  }

  private void assertEmptyAndStop(Scheduler scheduler) {
    assertEquals(0, scheduler.getQueue().size(), "timers pending");
    stop(scheduler);
  }
}
