package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.Place;

/** A task that chooses its own lane, and has to know when it is taken out of it. */
public interface Routed extends Runnable {
  /** From {@link #enter}: accepted, and in no need of a thread for now. */
  long NEEDS_NO_THREAD = 0;

  /** On any other engine, it is a task like any other. */
  boolean belongsTo(OwnQueueEngine engine);

  /** Calls {@link Intake#append} and returns what that does, or {@link #NEEDS_NO_THREAD}. */
  long enter(long places);

  /** Returns whether it may start. If not, it moves to {@link Lane#ASIDE}, unless that fails. */
  default boolean isReadyOrStepsAside() {
    return true;
  }

  /** Returns, once, the stamp that it had before it stepped aside. Else 0. */
  default long takeFirstStamp() {
    return 0;
  }

  /** Removes it, from where it was found or has moved to since. False if it is in no lane. */
  boolean takeOut(Place found);

  /** Like {@link #takeOut}, for a task that was just queued. It needs no heap. */
  boolean withdraw();

  /** Returns the first task of its key that is still in a lane, or else itself. */
  default Routed firstInLine() {
    return this;
  }

  /** Call this before running it on its submitter. Throws a refusal if it is not its turn. */
  default void claimTurn() {}
}
