package dev.bobbin.internal.control;

import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.futures.FutureScope;
import java.util.function.Consumer;

/** What the controlled tasks of one pool share. A pool makes it for its first such task. */
public final class Controls {
  public final Keys keys;
  public final Alarms alarms;

  final OwnQueueEngine engine;
  final FutureScope scope;

  /** Is told of each task that is ended by another thread than its runner. */
  final Consumer<Runnable> witness;

  /** Whether any task may be run by a worker that waits for it, and so must be quick to find. */
  final boolean helps;

  public Controls(
      OwnQueueEngine engine,
      FutureScope scope,
      Alarms alarms,
      Consumer<Runnable> witness,
      boolean helps) {
    this.engine = engine;
    this.scope = scope;
    this.alarms = alarms;
    this.witness = witness;
    this.helps = helps;
    this.keys = new Keys(scope.reporter);
    engine.openSideLanes();
  }
}
