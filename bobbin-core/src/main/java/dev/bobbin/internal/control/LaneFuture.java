package dev.bobbin.internal.control;

import dev.bobbin.internal.engine.Lane;
import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.engine.Routed;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.queue.Place;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A task that stays in its lane until it is taken or removed. With no move to make it needs no
 * {@link Course} and no lock: whoever empties its slot has it.
 */
public class LaneFuture<T extends @Nullable Object> extends TaskFuture<T> implements Routed {
  private final Controls controls;
  private final Lane lane;

  /** Where a waiting worker finds it. Null unless the pool's workers help. */
  private final @Nullable Place place;

  protected LaneFuture(Controls controls, Lane lane, Callable<T> body) {
    super(controls.scope, body);
    this.controls = controls;
    this.lane = lane;
    this.place = controls.helps ? new Place() : null;
  }

  /** False if it was queued inside something else, or has left the queue. */
  final boolean hasPlace() {
    return place != null && place.isSet();
  }

  /** Takes it from the queue in constant time, if it has a place and is still there. */
  final boolean takeFromPlace() {
    boolean taken = place != null && place.remove(this);
    if (taken) {
      controls.engine.moves.announceRemoval();
    }
    return taken;
  }

  /**
   * For whoever has just taken it: returns when it was queued. This spares {@link #run} a look at a
   * cache line that workers share ({@code control-nested}).
   */
  final long leavePlace() {
    long queuedAt = place == null ? 0 : place.stamp();
    forgetPlace();
    return queuedAt;
  }

  @Override
  public final void run() {
    // A worker has emptied the slot already. Anyone else who calls this has not.
    takeFromPlace();
    try {
      super.run();
    } finally {
      forgetPlace();
    }
  }

  @Override
  protected final void endedFromOutside() {
    controls.engine.idleWatch.beginEnding();
    try {
      controls.witness.accept(this);
    } finally {
      takeFromPlace();
      forgetPlace();
    }
  }

  @Override
  protected final void readersTold() {
    controls.engine.idleWatch.finishEnding();
  }

  private void forgetPlace() {
    if (place != null) {
      place.clear();
    }
  }

  @Override
  public final boolean belongsTo(OwnQueueEngine asked) {
    return controls.engine == asked;
  }

  @Override
  public final long enter(long places) {
    return controls.engine.intake.append(this, lane, place, places);
  }

  @Override
  public final boolean takeOut(Place found) {
    return forgetPlaceIf(controls.engine.moves.removeAt(found));
  }

  @Override
  public final boolean withdraw() {
    return forgetPlaceIf(controls.engine.moves.withdraw(this, lane));
  }

  private boolean forgetPlaceIf(boolean removed) {
    if (removed) {
      forgetPlace();
    }
    return removed;
  }
}
