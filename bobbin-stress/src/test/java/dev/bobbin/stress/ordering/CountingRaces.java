package dev.bobbin.stress.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.queue.Walk;
import dev.bobbin.internal.support.Tally;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** The counts that a pool's bounds rest on. */
public final class CountingRaces {
  /** After this many adds to a new {@link Tally}, the thread that made them holds a lane. */
  public static final int ADDS_TO_EARN_A_LANE = 64;

  private CountingRaces() {}

  /** One thread returns its lane as another looks for one. */
  @JCStressTest
  @Claims("Tally.returnLane")
  @Outcome(id = "4", expect = ACCEPTABLE, desc = "Every add counts")
  @Outcome(expect = FORBIDDEN, desc = "The lane was stale, or had two writers")
  @State
  public static class LaneChangesHands {
    private final StartLine line = new StartLine();
    private final Tally tally = new Tally();
    private final Tally.Hand holder = tally.new Hand();
    private final Tally.Hand borrower = tally.new Hand();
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
      holder.returnLane();
      holder.increment();
    }

    @Actor
    public void borrower() {
      // With the lane in this core's cache, the holder's store to it is slow to land.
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
    private final Place first;

    public RemovalIsNotATake() {
      queue.offer(() -> {}, Long.MAX_VALUE);
      queue.offer(() -> {}, Long.MAX_VALUE);
      Walk walk = queue.walk(0);
      walk.next();
      first = walk.place();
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

    /** A walk skips taken tasks first, so with none taken it skips the one that is left. */
    @Arbiter
    public void anyTaken(Z_Result result) {
      result.r1 = queue.walk(1).next() != null;
    }
  }
}
