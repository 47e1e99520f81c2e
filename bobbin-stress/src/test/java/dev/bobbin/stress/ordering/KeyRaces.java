package dev.bobbin.stress.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.bobbin.Task;
import dev.bobbin.ThreadPool;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** A task's location is a plain field, so these show that the locks around it are enough. */
public final class KeyRaces {
  private static final Runnable NOTHING = () -> {};

  private KeyRaces() {}

  /** A task is cancelled as its mailbox releases it to the ready queue. No worker is free. */
  @JCStressTest
  @Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "Both tasks have left")
  @Outcome(expect = FORBIDDEN, desc = "A cancelled task kept its place or its key")
  @State
  public static class CancelMeetsRelease {
    private final StartLine line = new StartLine();
    private final ThreadPool pool = PoolKind.OWN_QUEUE.ofOneThread(1, new InertThreads());
    private final Task<?> holder = pool.task(NOTHING).key(1).submit();
    private final Task<?> next = pool.task(NOTHING).key(1).submit();

    @Actor
    public void releaser() {
      line.cross();
      holder.cancel(false);
    }

    @Actor
    public void canceller() {
      line.cross();
      next.cancel(false);
    }

    @Arbiter
    public void left(II_Result result) {
      result.r1 = (int) pool.getTaskCount();
      result.r2 = pool.tasksOf(1).count();
    }
  }

  /** The next task of a key arrives as the worker gives that key up and retires. */
  @JCStressTest
  @Outcome(id = "2, 0", expect = ACCEPTABLE, desc = "It ran, and saw the write before it")
  @Outcome(expect = FORBIDDEN, desc = "It was stranded in the mailbox, or missed the write")
  @State
  public static class ArrivalMeetsRelease {
    private final StartLine line = new StartLine();
    private final InertThreads threads = new InertThreads();
    private final ThreadPool pool = PoolKind.OWN_QUEUE.ofOneThread(0, threads);
    private int runs;

    public ArrivalMeetsRelease() {
      Runnable first =
          () -> {
            line.cross();
            runs++;
          };
      pool.executorForKey(1).execute(first);
    }

    @Actor
    public void worker() {
      threads.play().run();
    }

    @Actor
    public void submitterThenSuccessor() {
      line.cross();
      pool.executorForKey(1).execute(() -> runs++);
      threads.playTheRest();
    }

    @Arbiter
    public void runsAndLeft(II_Result result) {
      result.r1 = runs;
      result.r2 = pool.tasksOf(1).count();
    }
  }
}
