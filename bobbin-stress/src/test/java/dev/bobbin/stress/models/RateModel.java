package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The last permit goes to one task, and a task that waits for the next is not forgotten. */
abstract class RateModel extends PoolModel {
  private static final Duration WINDOW = Duration.ofMillis(100);

  /** Past the margin that a window has on a real clock, and short of a second window. */
  private static final Duration PAST_THE_WINDOW = Duration.ofMillis(150);

  @Test
  void lastPermitGoesToOneOfTwoWorkers() {
    checkBriefly(() -> {
      ThreadPool pool = limited(2);
      Job first = new Job();
      Job second = new Job();
      race(() -> pool.execute(first), () -> pool.execute(second));
      assertEquals(1, first.runs() + second.runs(), "starts in the window");
      passTheWindow();
      assertAllRan(pool, first, second);
    });
  }

  @Test
  void tasksThatArriveAsTheAlarmRingsGetAPermitEach() {
    checkBriefly(() -> {
      ThreadPool pool = exhausted();
      Job first = new Job();
      Job second = new Job();
      elapse(PAST_THE_WINDOW);
      race(() -> {
        pool.execute(first);
        pool.execute(second);
      });
      assertEquals(1, first.runs(), "runs of the first");
      assertEquals(0, second.runs(), "runs in the same window");
      passTheWindow();
      assertAllRan(pool, second);
    });
  }

  @Test
  void removalThatMeetsTheLastPermitLeavesNoTaskWaiting() {
    checkBriefly(() -> {
      ThreadPool pool = limited(1);
      Job first = new Job();
      Job second = new Job();
      pool.execute(first);
      pool.execute(second);
      race(pool::removeRateLimit);
      assertAllRan(pool, first, second);
    });
  }

  @Test
  void removalThatMeetsTheAlarmLeavesNoTaskWaiting() {
    checkBriefly(() -> {
      ThreadPool pool = exhausted();
      Job first = new Job();
      Job second = new Job();
      pool.execute(first);
      pool.execute(second);
      elapse(PAST_THE_WINDOW);
      race(pool::removeRateLimit);
      assertAllRan(pool, first, second);
    });
  }

  @Test
  void shutdownThatMeetsTheAlarmKeepsTheLimitAndThenTerminates() {
    checkBriefly(() -> {
      ThreadPool pool = exhausted();
      Job first = new Job();
      Job second = new Job();
      pool.execute(first);
      pool.execute(second);
      elapse(PAST_THE_WINDOW);
      race(pool::shutdown);
      assertEquals(0, second.runs(), "runs in the same window");
      passTheWindow();
      assertTerminated(pool);
      assertAllRan(pool, first, second);
    });
  }

  private static ThreadPool limited(int threads) {
    return asleep(builder().threads(threads).rateLimit(1, WINDOW).build());
  }

  /** Returns a pool whose one permit has just been used. */
  private static ThreadPool exhausted() {
    ThreadPool pool = limited(1);
    pool.execute(new Job());
    settle();
    return pool;
  }

  private static void passTheWindow() {
    elapse(PAST_THE_WINDOW);
    settle();
  }
}
