package dev.bobbin.stress.ordering;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/**
 * Turns a lost wake-up into an outcome. A test gives the pool {@link #NANOS} as its timeout or
 * keep-alive, so a thread that nobody wakes does come back, and is known by how long it took.
 */
public final class Patience {
  public static final long NANOS = TimeUnit.SECONDS.toNanos(10);

  /** A timed wait may end a little early. */
  private static final long LOST_NANOS = NANOS - NANOS / 10;

  /** Each test has a JVM to itself. Once it has failed, more long waits would only hang it. */
  private static volatile boolean exhausted;

  private Patience() {}

  /** A call that blocks until the other actor has done its part. */
  public interface Wait {
    void run() throws InterruptedException, ExecutionException, TimeoutException;
  }

  /**
   * Crosses the line, then waits. Returns whether the wait ended before its timeout. After one has
   * not, none is run.
   */
  public static boolean endsInTime(StartLine line, Wait wait) {
    // A permit left by an earlier sample would stand in for the wake.
    usePermit();
    long start = System.nanoTime();
    line.cross();
    if (exhausted) {
      return false;
    }
    try {
      wait.run();
      if (System.nanoTime() - start < LOST_NANOS) {
        return true;
      }
      exhausted = true;
    } catch (TimeoutException lost) {
      exhausted = true;
    } catch (InterruptedException | ExecutionException unexpected) {
      throw new AssertionError(unexpected);
    }
    return false;
  }

  /** Leaves the calling thread without a permit, as waiting for a lock may. */
  public static void usePermit() {
    LockSupport.unpark(Thread.currentThread());
    LockSupport.park();
  }
}
