package dev.bobbin.internal.engine;

import static dev.bobbin.internal.engine.OwnQueueEngine.NO_BOUND;

import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.queue.TaskQueue;

/** Moves accepted tasks between the lanes and out of them, and keeps the ledger right. */
public final class Moves {
  private final OwnQueueEngine engine;
  private final Lanes lanes;
  private final Ledger ledger;

  Moves(OwnQueueEngine engine) {
    this.engine = engine;
    this.lanes = engine.lanes;
    this.ledger = engine.ledger;
  }

  /** Returns how many tasks may be not ready. The threads' places are not for them. */
  public long placesToWait(long places) {
    return places == NO_BOUND ? NO_BOUND : engine.capacity() - (engine.crew.places() - places);
  }

  /** Moves a task that nobody else can take. Returns false if the queue is closed. */
  public boolean moveAside(Place place) {
    return place.moveTo(lanes.open(Lane.ASIDE));
  }

  /**
   * Appends a task that the pool holds already, and keeps its turn if the tasks in its lane are all
   * younger. Returns false if the queue is closed.
   *
   * @param age what {@link Intake#append} returned when the task was accepted
   * @param isMove whether it has a slot, and so is not here for a new attempt
   */
  public boolean bringBack(Runnable task, Lane lane, Place place, long age, boolean isMove) {
    long position = TaskQueue.CLOSED;
    if (isMove) {
      ledger.countNotAccepted(1);
    }
    try {
      position =
          lane == Lane.NORMAL && !lanes.normal.hasTaskBefore(age)
              ? lanes.open(Lane.AHEAD).offer(task, NO_BOUND, place)
              : engine.intake.append(task, lane, place, NO_BOUND);
    } finally {
      if (position >= 0) {
        ledger.countReturn();
      } else if (isMove) {
        ledger.countNotAccepted(-1);
      }
    }
    return position >= 0;
  }

  /** Removes a task from a lane, with no need of the heap. */
  public boolean withdraw(Runnable task, Lane lane) {
    boolean withdrawn = lanes.open(lane).withdraw(task);
    announceRemoval();
    return withdrawn;
  }

  /** Undoes an {@link Intake#append} of a task that nobody else can take. */
  public void takeBack(Place place) {
    place.remove();
    ledger.countNotAccepted(1);
    announceMove();
  }

  /** Empties a slot, unless another thread got there first. */
  public boolean removeAt(Place found) {
    boolean removed = found.remove();
    if (removed) {
      announceRemoval();
    }
    return removed;
  }

  /** Offers the place of a removed task to whoever waits for it. */
  public void announceRemoval() {
    announceMove();
    engine.mayBeEmpty();
  }

  /** Like {@link #announceRemoval}, for a task that is still in the pool. */
  public void announceMove() {
    engine.turnstile.signalRoom();
    if (lanes.hasSides()) {
      lanes.sweepIfDue(ledger);
    }
  }
}
