package dev.bobbin.stress.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Overflow;
import dev.bobbin.Task;
import dev.bobbin.ThreadPool;
import dev.bobbin.stress.Depth;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Submits with the stack really exhausted, then with one frame more to spare, and so on until the
 * call returns. A call that threw may have queued its task, but may harm no other task or the pool.
 */
@Tag("faults")
class FullStackTest {
  /** A user's queue is left out: an overflow inside it is for that queue to survive. */
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "USER_QUEUE")
  void submitterOutOfStackCostsNoOtherTaskAndLeavesThePoolWorking(Scene scene) {
    // A class that overflows as it is first initialised stays broken, in any library.
    Stage.perform(scene, new Fault());
    AtomicInteger overflows = new AtomicInteger();

    // Later rounds meet compiled code, and begin higher up, beyond the first call that returns.
    for (int round = 0; round < Depth.times(8); round++) {
      Stage.perform(scene, new FullStack(round % 8 * round, overflows));
    }

    assertThat(overflows).hasPositiveValue();
  }

  @Test
  void workerThatGoesToSleepDuringTheCallLosesNoTask() {
    AtomicInteger runs = new AtomicInteger();
    int[] calls = {0};
    int[] accepted = {0};
    Cast cast = new Cast();
    try (ThreadPool pool = ThreadPool.builder("restless").threads(1).build()) {
      Runnable task = runs::incrementAndGet;
      Runnable burst =
          () -> {
            for (int i = 0; i < 100; i++) {
              calls[0]++;
              pool.execute(task);
              accepted[0]++;
              // Lets the worker catch up, and so go to sleep.
              Thread.yield();
            }
          };
      burst.run();
      cast.startAct(
          () -> IntStream.range(0, Depth.times(100)).forEach(i -> new Descent(burst, 0).descend()));
      while (!cast.actsHaveEnded()) {
        // Wakes the worker when the other submitter cannot.
        pool.execute(() -> {});
        LockSupport.parkNanos(1);
      }
    }

    assertThat(cast.uncaught).isEmpty();
    assertThat(runs.get()).isBetween(accepted[0], calls[0]);
  }

  @Test
  void evictingTasksWithCollidingKeysEndsThemAllAndKeepsTheBound() {
    int capacity = 40;
    try (ThreadPool pool =
        ThreadPool.builder("collided")
            .threads(1)
            .queueCapacity(capacity)
            .whenFull(Overflow.discardOldest())
            .build()) {
      CountDownLatch gate = new CountDownLatch(1);
      Semaphore started = new Semaphore(0);
      Runnable nothing = () -> {};
      pool.execute(() -> {
        started.release();
        Job.waitingFor(gate).run();
      });
      started.acquireUninterruptibly();
      try {
        List<Task<Void>> victims =
            LongStream.range(0, capacity)
                .mapToObj(half -> pool.task(nothing).key(half << Integer.SIZE | half).submit())
                .toList();
        // Initialises the classes of an eviction.
        pool.execute(nothing);

        Runnable evict = () -> pool.execute(nothing);
        Cast cast = new Cast();
        cast.startAct(
            () -> IntStream.range(1, capacity).forEach(i -> new Descent(evict, 0).descend()));
        cast.until("the evictions are over", cast::actsHaveEnded);

        assertThat(cast.uncaught).isEmpty();
        assertThat(victims).allMatch(Task::isCancelled);
        assertThat(pool.getQueue()).hasSize(capacity);
      } finally {
        gate.countDown();
      }
    }
  }

  private static final class FullStack extends Fault {
    private final int framesToSpare;
    private final AtomicInteger overflows;

    FullStack(int framesToSpare, AtomicInteger overflows) {
      this.framesToSpare = framesToSpare;
      this.overflows = overflows;
    }

    @Override
    void submit(Runnable call) {
      Descent descent = new Descent(call, framesToSpare);
      descent.descend();
      overflows.addAndGet(descent.overflows);
      if (descent.refusal != null) {
        throw descent.refusal;
      }
    }

    @Override
    boolean mayCostThreads() {
      return true;
    }

    @Override
    boolean exhaustsTheStack() {
      return true;
    }

    @Override
    public String toString() {
      return "a full stack, from " + framesToSpare + " frames to spare";
    }
  }

  private static final class Descent {
    private final Runnable call;
    private int framesToSkip;
    int overflows;
    RejectedExecutionException refusal;

    Descent(Runnable call, int framesToSkip) {
      this.call = call;
      this.framesToSkip = framesToSkip;
    }

    /** Returns whether the call has been answered, at this depth or below. */
    boolean descend() {
      try {
        if (descend()) {
          return true;
        }
        if (framesToSkip-- > 0) {
          return false;
        }
        try {
          call.run();
        } catch (RejectedExecutionException refused) {
          if (refused.getCause() instanceof StackOverflowError overflow) {
            throw overflow;
          }
          refusal = refused;
        }
        return true;
      } catch (StackOverflowError overflow) {
        overflows++;
        return false;
      }
    }
  }
}
