package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.ThreadPool;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A worker that waits for a task takes it from its slot, against whoever else wants it. */
abstract class HelpModel extends PoolModel {
  @Test
  void childGoesToItsParentOrToAnotherWorker() {
    checkLarge(() -> {
      ThreadPool pool = asleep(builder().threads(2).helpWhileWaiting().build());
      Job gate = Job.blocking();
      Job child = new Job();
      Future<?> parent =
          pool.submit(() -> {
            gate.run();
            return pool.submit(child).get();
          });
      settle();
      race(gate::release);
      assertTrue(parent.isDone(), "the parent has ended");
      assertEquals(0, pool.getActiveCount(), "tasks still on the books");
      assertAllRan(pool, child);
    });
  }

  @Test
  void childIsHelpedOrHandedBack() {
    checkLarge(() -> {
      ThreadPool pool = builder().threads(1).helpWhileWaiting().onFailure(failure -> {}).build();
      Job gate = Job.blocking();
      Job child = new Job();
      AtomicReference<Future<?>> awaited = new AtomicReference<>();
      AtomicReference<List<Runnable>> handedBack = new AtomicReference<>();
      pool.submit(() -> {
        gate.run();
        return awaited.get().get();
      });
      settle();
      awaited.set(pool.submit(child));
      race(gate::release, () -> handedBack.set(pool.shutdownNow()));
      assertEquals(1, child.runs() + handedBack.get().size(), "times run or handed back");
      assertTerminated(pool);
    });
  }
}
