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

/** A task with a priority, and any of a key, a group, a name, a timeout and retries. */
final class ControlledProbe extends SubmittedProbe {
  /** The context that some pools carry from a submitter to its task. */
  static final ThreadLocal<@Nullable Probe> SUBMITTED = new ThreadLocal<>();

  private static final List<Priority> PRIORITIES = List.of(Priority.values());
  private static final List<Duration> BACK_OFFS = List.of(Duration.ZERO, Duration.ofNanos(50_000));
  private static final int LONGEST_TIMEOUT_NANOS = 20_000_000;

  private final TaskBuilder<Probe> description;
  private final Key.@Nullable Turn turn;
  private final boolean timed;
  private final boolean timedInQueue;
  private final boolean namesItsGroup;
  private final int setbacks;
  private final AtomicInteger attemptsOnWorkers = new AtomicInteger();
  private volatile boolean hasStarted;

  ControlledProbe(Wave wave, Act act, Dice dice) {
    super(wave, act);
    description = wave.pool.task(this::attempt).priority(dice.pick(PRIORITIES));
    Key key = dice.oneIn(2) ? dice.pick(wave.keys) : null;
    turn = key == null ? null : key.nextTurn();
    if (key != null) {
      description.key(key);
    }
    Tenant group = wave.drawTenant(dice);
    inGroup(group);
    namesItsGroup = !wave.overload.groupsByCaller() || dice.oneIn(2);
    if (group != null && namesItsGroup) {
      description.group(group);
    }
    if (dice.oneIn(16)) {
      description.name("probe");
    }
    timedInQueue = dice.oneIn(16);
    if (timedInQueue) {
      description.queueTimeout(Duration.ofNanos(dice.scaleUpTo(LONGEST_TIMEOUT_NANOS)));
    }
    setbacks = dice.oneIn(16) ? dice.between(1, 2) : 0;
    if (setbacks > 0) {
      description.retry(drawRetry(setbacks + 1, dice));
    }
    timed = dice.oneIn(16);
    if (timed) {
      addTimeout(dice);
    }
  }

  private static Retry drawRetry(int attempts, Dice dice) {
    Duration delay = dice.pick(BACK_OFFS);
    Retry retry = Retry.attempts(attempts).when(Setback.class::isInstance);
    return dice.oneIn(2)
        ? retry.backOff(delay, delay).jitter(dice.between(0, 2) / 2.0)
        : retry.delay((attempt, _) -> delay.multipliedBy(attempt));
  }

  private void addTimeout(Dice dice) {
    Duration limit = Duration.ofNanos(dice.scaleUpTo(LONGEST_TIMEOUT_NANOS));
    if (dice.oneIn(2)) {
      description.timeout(limit);
    } else {
      description.runTimeout(limit);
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

  @Override
  @Nullable Tenant callersTenant() {
    return namesItsGroup ? null : tenant();
  }

  private Probe attempt() {
    hasStarted = true;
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
      // It was taken out of the pool, and then run while its key was held or its group was busy.
      return turn != null || tenant() != null;
    }
    return failure instanceof TimeoutException
        ? timed || (timedInQueue && !hasStarted)
        : failure instanceof Setback && wave.subject.isStartingNoMore();
  }

  @Override
  boolean mayMeet(Fate audited) {
    // It may not run in its caller ahead of its key.
    boolean outOfTurn = turn != null && audited == Fate.REFUSED && wave.permits(Fate.RAN_IN_CALLER);
    return outOfTurn || super.mayMeet(audited);
  }
}
