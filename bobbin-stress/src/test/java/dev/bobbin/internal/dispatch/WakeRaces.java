package dev.bobbin.internal.dispatch;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.bobbin.internal.workers.TaskSource;
import dev.bobbin.stress.ordering.Claims;
import dev.bobbin.stress.ordering.CountingRaces;
import dev.bobbin.stress.ordering.InertThreads;
import dev.bobbin.stress.ordering.Patience;
import dev.bobbin.stress.ordering.Private;
import dev.bobbin.stress.ordering.StartLine;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** The wakes on Bobbin's own queue: of a worker for a task, and of a submitter for room. */
public final class WakeRaces {
  private static final Runnable TASK = () -> {};
  private static final VarHandle GAUGE = Private.field(OwnQueueDispatcher.class, "gauge");

  private WakeRaces() {}

  /** A task arrives as the only worker lies down. */
  @JCStressTest
  @Claims({"OwnQueueDispatcher.dispatch", "OwnQueueSource.sleep"})
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The worker got the task")
  @Outcome(expect = FORBIDDEN, desc = "The worker slept beside the task")
  @State
  public static class WorkerLiesDown {
    private final StartLine line = new StartLine();
    private final OwnQueueDispatcher dispatcher = new InertThreads().dispatcher(1, 0);
    private final TaskSource source = dispatcher.newTaskSource();

    @Actor
    public void worker(Z_Result result) {
      result.r1 = Patience.endsInTime(line, source::next);
    }

    @Actor
    public void submitter() {
      line.cross();
      dispatcher.offer(TASK);
    }
  }

  /** A second task arrives as the only searcher leaves with the first. Another worker sleeps. */
  @JCStressTest
  @Claims("OwnQueueSource.passSearchOn")
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Each task got a worker")
  @Outcome(expect = FORBIDDEN, desc = "A worker slept beside a task")
  @State
  public static class SearcherLeaves {
    private final StartLine line = new StartLine();
    private final OwnQueueDispatcher dispatcher = new InertThreads().dispatcher(2, 0);
    private final TaskSource source = dispatcher.newTaskSource();
    private final IdleWorkers.Sleeper other = new IdleWorkers.Sleeper();
    private final boolean waitsForTheTake = ThreadLocalRandom.current().nextBoolean();

    public SearcherLeaves() {
      // A slow task would wake the other at once, and leave the searcher nothing to pass on.
      ((ThroughputGauge) GAUGE.get(dispatcher)).taskTook(0);
      dispatcher.idleWorkers().beginSearch();
      dispatcher.idleWorkers().startSleeping(other);
    }

    @Actor
    public void searcher(ZZ_Result result) {
      result.r1 = Patience.endsInTime(line, source::next);
    }

    @Actor
    public void submitter() {
      Patience.endsInTime(line, this::submitTwo);
      // The other may have been woken beside the searcher. The search is then the other's to pass
      // on, and it has no thread of its own.
      if (!other.isAsleep() && dispatcher.idleWorkers().endSearch()) {
        dispatcher.idleWorkers().wakeUnlessSearching(1);
      }
    }

    private void submitTwo() {
      StartLine.spinUntil(() -> dispatcher.idleWorkers().count() == 2);
      dispatcher.offer(TASK);
      if (waitsForTheTake) {
        StartLine.spinUntil(() -> !dispatcher.readyQueue().normal().hasWork());
      } else {
        StartLine.dawdle();
      }
      dispatcher.offer(TASK);
    }

    @Arbiter
    public void otherWasWoken(ZZ_Result result) {
      result.r2 = !other.isAsleep();
    }
  }

  /** A task ends as a submitter blocks, and the worker's next atomic write takes another task. */
  @JCStressTest
  @Claims({"OwnQueueSource.announceRoom", "WaitQueue.signal"})
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The submitter got in")
  @Outcome(expect = FORBIDDEN, desc = "The submitter slept beside a free place")
  @State
  public static class RoomBeforeATake {
    private final FullPool pool = new FullPool(1);

    @Actor
    public void worker() {
      pool.endTaskAndTakeNext();
    }

    @Actor
    public void submitter(Z_Result result) {
      result.r1 = pool.submitBlocking();
    }
  }

  /** The same with an empty queue, where the worker's next atomic write begins a search. */
  @JCStressTest
  @Claims({"OwnQueueSource.announceRoom", "WaitQueue.signal"})
  @JCStressMeta(RoomBeforeATake.class)
  @State
  public static class RoomBeforeASearch {
    private final FullPool pool = new FullPool(0);

    @Actor
    public void worker() {
      pool.endTaskAndTakeNext();
    }

    @Actor
    public void submitter(Z_Result result) {
      result.r1 = pool.submitBlocking();
    }
  }

  /** Its one worker is in a task, and has run enough of them to count with an unfenced store. */
  private static final class FullPool {
    private final StartLine line = new StartLine();
    private final OwnQueueDispatcher dispatcher;
    private final TaskSource source;

    FullPool(int capacity) {
      dispatcher = new InertThreads().dispatcher(1, capacity);
      source = dispatcher.newTaskSource();
      for (int i = 0; i < CountingRaces.ADDS_TO_EARN_A_LANE; i++) {
        beginTask();
        source.taskEnded(TASK);
      }
      beginTask();
      for (int i = 0; i < capacity; i++) {
        dispatcher.offer(TASK);
      }
    }

    private void beginTask() {
      dispatcher.offer(TASK);
      source.next();
    }

    void endTaskAndTakeNext() {
      Patience.endsInTime(
          line,
          () -> {
            source.taskEnded(TASK);
            source.next();
          });
    }

    boolean submitBlocking() {
      // As in execute(). It also caches the count here, so the worker's store is slow to land.
      if (dispatcher.offer(TASK)) {
        throw new AssertionError("The pool was not full");
      }
      return Patience.endsInTime(line, () -> dispatcher.offer(TASK, Patience.NANOS));
    }
  }
}
