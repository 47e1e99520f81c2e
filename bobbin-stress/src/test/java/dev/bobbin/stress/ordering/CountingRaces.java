package dev.bobbin.stress.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.bobbin.internal.queue.Slot;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.StripedCounter;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** The counts that a pool's bounds rest on. */
public final class CountingRaces {
  /**
   * After this many adds to a new {@link StripedCounter}, the thread that made them holds a cell.
   */
  public static final int ADDS_TO_EARN_A_LANE = 64;

  private CountingRaces() {}

  /** One thread returns its cell as another looks for one. */
  @JCStressTest
  @Claims("StripedCounter.returnCell")
  @Outcome(id = "4", expect = ACCEPTABLE, desc = "Every add counts")
  @Outcome(expect = FORBIDDEN, desc = "The cell was stale, or had two writers")
  @State
  public static class LaneChangesHands {
    private final StartLine line = new StartLine();
    private final StripedCounter tally = new StripedCounter();
    private final StripedCounter.Writer holder = tally.new Writer();
    private final StripedCounter.Writer borrower = tally.new Writer();
    private final long before;

    public LaneChangesHands() {
      for (int i = 0; i < ADDS_TO_EARN_A_LANE; i++) {
        holder.increment();
      }
      for (int i = 1; i < ADDS_TO_EARN_A_LANE; i++) {
        borrower.increment();
      }
      before = tally.sum();
    }

    @Actor
    public void holder() {
      line.cross();
      holder.increment();
      holder.returnCell();
      holder.increment();
    }

    @Actor
    public void borrower() {
      // With the cell in this core's cache, the holder's store to it is slow to land.
      tally.sum();
      line.cross();
      borrower.increment();
      borrower.increment();
    }

    @Arbiter
    public void added(J_Result result) {
      result.r1 = tally.sum() - before;
    }
  }

  /** A removal empties a chunk as the head moves past it and counts what workers took from it. */
  @JCStressTest
  @Claims("Chunk.expectRemoval")
  @Outcome(id = "false", expect = ACCEPTABLE, desc = "Nothing counts as taken")
  @Outcome(expect = FORBIDDEN, desc = "The removal counts as a take")
  @State
  public static class RemovalIsNotATake {
    private final StartLine line = new StartLine();
    private final TaskQueue queue = new TaskQueue(1);
    private final Slot first;

    public RemovalIsNotATake() {
      queue.offer(() -> {}, Long.MAX_VALUE);
      queue.offer(() -> {}, Long.MAX_VALUE);
      first = queue.traverse().next(0);
    }

    @Actor
    public void remover() {
      line.cross();
      first.remove();
    }

    @Actor
    public void searcher() {
      line.cross();
      queue.hasWork();
    }

    /** A traversal skips taken tasks first, so with none taken it skips the one that is left. */
    @Arbiter
    public void anyTaken(Z_Result result) {
      result.r1 = queue.traverse().next(1) != null;
    }
  }
}
