package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** During its grace period, {@code stop} still runs what the pool's own tasks submit. */
abstract class StopModel extends PoolModel {
  @Test
  void followUpThatMeetsAStopIsRun() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(1).build();
          Job parent = Job.blocking();
          Job followUp = new Job();
          pool.execute(() -> {
            parent.run();
            followUp.offerTo(pool);
          });
          settle();
          parent.release();
          AtomicBoolean endedInTime = new AtomicBoolean();
          race(() -> endedInTime.set(pool.stop(Duration.ofDays(1)).endedInTime()));
          assertEquals(1, followUp.runs(), "runs");
          assertTrue(endedInTime.get(), "stop has returned");
          assertTerminated(pool);
        });
  }
}
