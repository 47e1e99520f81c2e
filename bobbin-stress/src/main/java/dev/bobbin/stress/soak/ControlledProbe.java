package dev.bobbin.stress.soak;

import dev.bobbin.Priority;
import dev.bobbin.Retry;
import dev.bobbin.TaskBuilder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A task with a priority, and any of a key, a timeout and retries. */
final class ControlledProbe extends SubmittedProbe {
  /** The context that some pools carry from a submitter to its task. */
  static final ThreadLocal<@Nullable Probe> SUBMITTED = new ThreadLocal<>();

  private static final List<Priority> PRIORITIES = List.of(Priority.values());
  private static final List<Duration> BACK_OFFS = List.of(Duration.ZERO, Duration.ofNanos(50_000));
  private static final int LONGEST_TIMEOUT_NANOS = 20_000_000;

  private final TaskBuilder<Probe> description;
  private final Key.@Nullable Turn turn;
  private final boolean timed;
  private final int setbacks;
  private final AtomicInteger attemptsOnWorkers = new AtomicInteger();

  ControlledProbe(Wave wave, Act act, Dice dice) {
    super(wave, act);
    description = wave.pool.task(this::attempt).priority(dice.pick(PRIORITIES));
    Key key = dice.oneIn(2) ? dice.pick(wave.keys) : null;
    turn = key == null ? null : key.nextTurn();
    if (key != null) {
      description.key(key);
    }
    setbacks = dice.oneIn(16) ? dice.between(1, 2) : 0;
    if (setbacks > 0) {
      Duration delay = dice.pick(BACK_OFFS);
      description.retry(
          Retry.attempts(setbacks + 1).backOff(delay, delay).when(Setback.class::isInstance));
    }
    timed = dice.oneIn(16);
    if (timed) {
      Duration limit = Duration.ofNanos(dice.scaleUpTo(LONGEST_TIMEOUT_NANOS));
      if (dice.oneIn(2)) {
        description.timeout(limit);
      } else {
        description.runTimeout(limit);
      }
    }
  }

  @Override
  Future<?> obtainFuture() {
    SUBMITTED.set(this);
    try {
      return description.submit();
    } finally {
      checkContext("lost its submitter's context");
      SUBMITTED.remove();
    }
  }

  private Probe attempt() {
    if (wave.subject.recipe.extras().carriesContext()) {
      checkContext("ran outside its context");
    }
    // A task that was taken out of the pool has lost its place in the order.
    if (turn == null || isBeingReclaimed()) {
      return call();
    }
    turn.begin(this);
    try {
      return call();
    } finally {
      turn.end();
    }
  }

  private void checkContext(String complaint) {
    if (!equals(SUBMITTED.get())) {
      fail(complaint);
    }
  }

  @Override
  boolean beginRun() {
    if (attemptsOnWorkers.incrementAndGet() <= setbacks) {
      throw new Setback();
    }
    return true;
  }

  @Override
  int runsByWorkers(Fate audited) {
    return Math.min(attemptsOnWorkers.get(), setbacks) + super.runsByWorkers(audited);
  }

  @Override
  boolean mayBeInterrupted() {
    return timed || super.mayBeInterrupted();
  }

  @Override
  boolean mayBeCutShortBy(@Nullable Throwable failure) {
    if (failure instanceof RejectedExecutionException) {
      // It was taken out of the pool, and then run while its key was held.
      return turn != null;
    }
    return failure instanceof TimeoutException
        ? timed
        : failure instanceof Setback && wave.subject.isStartingNoMore();
  }

  @Override
  boolean mayMeet(Fate audited) {
    // It may not run in its caller ahead of its key.
    boolean outOfTurn = turn != null && audited == Fate.REFUSED && wave.permits(Fate.RAN_IN_CALLER);
    return outOfTurn || super.mayMeet(audited);
  }
}
