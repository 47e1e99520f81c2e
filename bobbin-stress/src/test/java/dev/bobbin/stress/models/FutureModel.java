package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.stress.Scopes;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A future has one outcome, which every reader and callback learns once. */
abstract class FutureModel extends Model {
  private static final String RESULT = "result";
  private static final String FAILURE = "failure";
  private static final String CANCELLED = "cancelled";
  private static final String GAVE_UP = "gave up";
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  @Test
  void twoRunnersRunTheBodyOnce() {
    check(
        3,
        () -> {
          Job body = new Job();
          TaskFuture<String> future = futureOf(body);
          race(future::run, future::run);
          assertEquals(1, body.runs(), "runs");
          assertEquals(RESULT, outcome(future::get));
        });
  }

  @Test
  void readerSeesTheResultUnlessCancelWon() {
    check(1, () -> readAgainstCancel(futureOf(new Job()), RESULT));
  }

  @Test
  void readerSeesTheFailureUnlessCancelWon() throws Exception {
    Runnable failing =
        () -> {
          throw new IllegalStateException(FAILURE);
        };
    check(1, () -> readAgainstCancel(futureOf(failing), FAILURE));
  }

  @Test
  void everyReaderAgreesWhetherAFailureFromOutsideBeatTheResult() throws Exception {
    check(
        1,
        () -> {
          Expiring future = new Expiring();
          AtomicReference<String> seen = read(future::get);
          race(future::run, future::expire);
          assertEquals(future.expired ? FAILURE : RESULT, seen.get());
          assertEquals(seen.get(), outcome(future::get));
        });
  }

  @Test
  void eachCallbackIsCalledOnceAndAfterTheOutcome() {
    check(
        2,
        () -> {
          TaskFuture<String> future = futureOf(new Job());
          Job early = new Job();
          Job late = new Job();
          future.whenDone(early);
          race(future::run, () -> future.whenDone(() -> (future.isDone() ? late : early).run()));
          assertEquals(1, early.runs(), "calls of the early callback");
          assertEquals(1, late.runs(), "calls of the late callback");
        });
  }

  @Test
  void exactlyOneOfTwoCancelsWins() {
    check(
        2,
        () -> {
          TaskFuture<String> future = futureOf(new Job());
          Job callback = new Job();
          future.whenDone(callback);
          AtomicBoolean first = new AtomicBoolean();
          AtomicBoolean second = new AtomicBoolean();
          race(() -> first.set(future.cancel(true)), () -> second.set(future.cancel(false)));
          assertNotEquals(first.get(), second.get(), "winners");
          assertEquals(1, callback.runs(), "calls");
        });
  }

  @Test
  void interruptNeverArrivesAfterRunReturns() {
    check(
        2,
        () -> {
          TaskFuture<String> future = futureOf(new Job());
          Job nextTask = Job.blocking();
          start(() -> {
            future.run();
            Thread.interrupted();
            nextTask.run();
          });
          race(() -> future.cancel(true));
          assertFalse(nextTask.wasInterrupted(), "the next task was interrupted");
          nextTask.release();
        });
  }

  @Test
  void cancelWithInterruptStopsOrPreventsTheBody() {
    check(
        2,
        () -> {
          Job body = Job.blocking();
          TaskFuture<String> future = futureOf(body);
          race(future::run, () -> assertTrue(future.cancel(true), "cancelled"));
          assertEquals(body.runs() == 1, body.wasInterrupted(), "interrupted");
        });
  }

  @Test
  void cancelWithoutInterruptLeavesTheBodyAlone() {
    check(
        2,
        () -> {
          Job body = Job.blocking();
          TaskFuture<String> future = futureOf(body);
          race(future::run, () -> assertTrue(future.cancel(false), "cancelled"));
          assertFalse(body.wasInterrupted(), "interrupted");
          body.release();
          settle();
          assertEquals(CANCELLED, outcome(future::get));
        });
  }

  @Test
  void readerThatTimesOutTakesNoOtherListenerWithIt() {
    check(
        2,
        () -> {
          TaskFuture<String> future = futureOf(new Job());
          AtomicReference<String> hasty =
              read(() -> future.get(PATIENCE.toNanos(), TimeUnit.NANOSECONDS));
          settle();
          elapse(PATIENCE);
          AtomicReference<String> patient = read(future::get);
          race();
          assertEquals(GAVE_UP, hasty.get());
          future.run();
          settle();
          assertEquals(RESULT, patient.get());
        });
  }

  private void readAgainstCancel(TaskFuture<String> future, String unlessCancelled) {
    AtomicBoolean cancelled = new AtomicBoolean();
    AtomicReference<String> seen = read(future::get);
    race(future::run, () -> cancelled.set(future.cancel(false)));
    assertEquals(cancelled.get() ? CANCELLED : unlessCancelled, seen.get());
    assertEquals(cancelled.get(), future.isCancelled(), "isCancelled");
  }

  private static TaskFuture<String> futureOf(Runnable body) {
    return new TaskFuture<>(Scopes.plain(new Reporter("model")), body, RESULT);
  }

  private AtomicReference<String> read(Callable<String> get) {
    AtomicReference<String> seen = new AtomicReference<>();
    start(() -> seen.set(outcome(get)));
    return seen;
  }

  private static String outcome(Callable<String> get) throws Exception {
    try {
      return get.call();
    } catch (ExecutionException failure) {
      return failure.getCause().getMessage();
    } catch (CancellationException cancellation) {
      return CANCELLED;
    } catch (TimeoutException timeout) {
      return GAVE_UP;
    }
  }

  /** A future that another thread can fail, as a timeout does. */
  private static final class Expiring extends TaskFuture<String> {
    volatile boolean expired;

    Expiring() {
      super(Scopes.plain(new Reporter("model")), new Job(), RESULT);
    }

    void expire() {
      failFromOutside(new TimeoutException(FAILURE), new AtomicLong(), () -> {});
    }

    @Override
    protected void endedFromOutside() {
      expired = true;
    }
  }
}
