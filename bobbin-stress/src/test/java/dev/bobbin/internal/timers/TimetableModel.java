package dev.bobbin.internal.timers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.timers.Timetable.Added;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.stress.Scopes;
import dev.bobbin.stress.models.Model;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What two stripes share: the alarm and the cap. */
public abstract class TimetableModel extends Model {
  private static final int STRIPES = 2;
  private static final int PLENTY = 100;

  /** A timer needs one. It takes no part. */
  private static final Timers OWNER = idleTimers();

  @Test
  public void alarmIsTheSoonestOfTwoRacingDeadlines() {
    check(
        1,
        () -> {
          Timetable timetable = holding(timer(0, 90), PLENTY);
          Timer<?> sooner = timer(0, 10);
          Timer<?> later = timer(1, 20);
          race(() -> assertEquals(Added.SOONER, timetable.add(sooner)), () -> timetable.add(later));
          assertEquals(10, timetable.alarm(), "alarm");
        });
  }

  @Test
  public void resetOfTheAlarmNeverPassesOverANewTimer() {
    check(
        1,
        () -> {
          Timetable timetable = holding(timer(1, 10), PLENTY);
          Timer<?> added = timer(0, 20);
          race(
              () -> timetable.add(added),
              () -> {
                timetable.takeDue(10, new ArrayList<>());
                timetable.resetAlarm();
              });
          assertEquals(20, timetable.alarm(), "alarm");
        });
  }

  @Test
  public void timerIsEitherRemovedOrExpired() {
    check(
        1,
        () -> {
          Timer<?> timer = timer(1, 10);
          Timetable timetable = holding(timer, PLENTY);
          AtomicBoolean removed = new AtomicBoolean();
          List<Timer<?>> expired = new ArrayList<>();
          race(
              () -> removed.set(timetable.remove(timer, () -> {})),
              () -> timetable.takeDue(10, expired));
          assertEquals(removed.get() ? List.of() : List.of(timer), expired);
          assertEquals(0, timetable.size(), "timers");
        });
  }

  @Test
  public void creditAndGrantsTogetherFillTheCapExactly() {
    int cap = 3;
    check(
        1,
        () -> {
          Timetable timetable = holding(timer(0, 10), cap);
          Timer<?> first = timer(0, 20);
          Timer<?> second = timer(0, 30);
          Timer<?> third = timer(1, 40);
          race(
              () -> {
                add(timetable, first, cap);
                add(timetable, second, cap);
              },
              () -> add(timetable, third, cap));
          assertEquals(cap, timetable.size(), "timers");
        });
  }

  private static Timers idleTimers() {
    Reporter reporter = new Reporter("model");
    Limits limits = new Limits(1, 1, 0, 0, 0, false, true);
    OwnQueueEngine engine = new OwnQueueEngine(limits, Thread::new, null, reporter);
    return new Timers("model", engine, TimerOptions.DEFAULTS, Scopes.plain(reporter));
  }

  private static void add(Timetable timetable, Timer<?> timer, int cap) {
    if (timetable.add(timer) == Added.NO_CREDIT) {
      timetable.addAndGrantCredit(timer, cap, false);
    }
  }

  private static Timetable holding(Timer<?> timer, int cap) {
    Timetable timetable = new Timetable(STRIPES);
    add(timetable, timer, cap);
    return timetable;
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
