package dev.bobbin.stress.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.bobbin.ThreadPool;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/**
 * The only worker runs a task and retires, as a second task arrives. That task must run, on this
 * worker or on a successor, and see what the first one wrote.
 */
@JCStressTest
@Claims({"WorkerSet.tryRetire", "OwnQueueDispatcher.dispatch#2", "UserQueueDispatcher.keep#2"})
@Outcome(id = "\\w+, 2, 1", expect = ACCEPTABLE, desc = "The worker stayed for the task")
@Outcome(id = "\\w+, 2, 2", expect = ACCEPTABLE, desc = "A successor ran the task")
@Outcome(expect = FORBIDDEN, desc = "The task was stranded, or missed the write before it")
@State
public class Succession {
  private final StartLine line = new StartLine();
  private final InertThreads threads = new InertThreads();
  private final PoolKind kind = PoolKind.any();
  private final ThreadPool pool = kind.ofOneThread(0, threads);

  private int runs;
  private Thread firstRunner;
  private Thread secondRunner;

  public Succession() {
    pool.execute(() -> {
      line.cross();
      firstRunner = Thread.currentThread();
      runs++;
    });
  }

  @Actor
  public void worker() {
    threads.play().run();
  }

  @Actor
  public void submitterThenSuccessor() {
    line.cross();
    pool.execute(() -> {
      runs++;
      secondRunner = Thread.currentThread();
    });
    threads.playTheRest();
  }

  @Arbiter
  public void runsAndRunners(LLL_Result result) {
    result.r1 = kind;
    result.r2 = runs;
    result.r3 = firstRunner == secondRunner ? 1 : 2;
  }
}
