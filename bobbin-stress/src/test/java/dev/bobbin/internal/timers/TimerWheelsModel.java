package dev.bobbin.internal.timers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.timers.TimerWheels.Added;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.stress.Scopes;
import dev.bobbin.stress.models.Model;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What two stripes share: the alarm and the cap. */
public abstract class TimerWheelsModel extends Model {
  private static final int STRIPES = 2;
  private static final int PLENTY = 100;

  /** A timer needs one. It takes no part. */
  private static final Timers OWNER = idleTimers();

  @Test
  public void alarmIsTheSoonestOfTwoRacingDeadlines() {
    check(
        1,
        () -> {
          TimerWheels wheels = holding(timer(0, 90), PLENTY);
          Timer<?> sooner = timer(0, 10);
          Timer<?> later = timer(1, 20);
          race(() -> assertEquals(Added.SOONER, wheels.add(sooner)), () -> wheels.add(later));
          assertEquals(10, wheels.alarm(), "alarm");
        });
  }

  @Test
  public void resetOfTheAlarmNeverPassesOverANewTimer() {
    check(
        1,
        () -> {
          TimerWheels wheels = holding(timer(1, 10), PLENTY);
          Timer<?> added = timer(0, 20);
          race(
              () -> wheels.add(added),
              () -> {
                wheels.takeDue(10, new ArrayList<>());
                wheels.resetAlarm();
              });
          assertEquals(20, wheels.alarm(), "alarm");
        });
  }

  @Test
  public void timerIsEitherRemovedOrExpired() {
    check(
        1,
        () -> {
          Timer<?> timer = timer(1, 10);
          TimerWheels wheels = holding(timer, PLENTY);
          AtomicBoolean removed = new AtomicBoolean();
          List<Timer<?>> expired = new ArrayList<>();
          race(
              () -> removed.set(wheels.remove(timer, () -> {})), () -> wheels.takeDue(10, expired));
          assertEquals(removed.get() ? List.of() : List.of(timer), expired);
          assertEquals(0, wheels.size(), "timers");
        });
  }

  @Test
  public void creditAndGrantsTogetherFillTheCapExactly() {
    int cap = 3;
    check(
        1,
        () -> {
          TimerWheels wheels = holding(timer(0, 10), cap);
          Timer<?> first = timer(0, 20);
          Timer<?> second = timer(0, 30);
          Timer<?> third = timer(1, 40);
          race(
              () -> {
                add(wheels, first, cap);
                add(wheels, second, cap);
              },
              () -> add(wheels, third, cap));
          assertEquals(cap, wheels.size(), "timers");
        });
  }

  private static Timers idleTimers() {
    Reporter reporter = new Reporter("model");
    Limits limits = new Limits(1, 1, 0, 0, 0, false, true);
    OwnQueueDispatcher dispatcher = new OwnQueueDispatcher(limits, Thread::new, null, reporter);
    return new Timers("model", dispatcher, TimerOptions.DEFAULTS, null, Scopes.plain(reporter));
  }

  private static void add(TimerWheels wheels, Timer<?> timer, int cap) {
    if (wheels.add(timer) == Added.NO_CREDIT) {
      wheels.addAndGrantCredit(timer, cap, false);
    }
  }

  private static TimerWheels holding(Timer<?> timer, int cap) {
    TimerWheels wheels = new TimerWheels(STRIPES);
    add(wheels, timer, cap);
    return wheels;
  }

  /**
   * A timer's stripe follows from the id of the thread that makes it, which a model cannot pick.
   */
  private static Timer<?> timer(int stripe, long deadline) throws ReflectiveOperationException {
    Timer<?> timer = new Timer<>(OWNER, () -> null, deadline);
    Field field = Timer.class.getDeclaredField("stripe");
    field.setAccessible(true);
    field.setByte(timer, (byte) stripe);
    return timer;
  }
}
