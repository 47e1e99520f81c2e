package dev.bobbin.internal.bulk;

import dev.bobbin.internal.dispatch.PoolScope;
import dev.bobbin.internal.dispatch.PoolTask;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** One item of a {@link Mapping}, and the future of its result. */
final class Item<R extends @Nullable Object> extends PoolTask<R> {
  final @Nullable Object input;
  final long index;

  // Its neighbours among those in flight. Only the caller's thread uses these.
  @Nullable Item<R> older;
  @Nullable Item<R> newer;

  /** The next in the list of finished items, which only an unordered mapping keeps. */
  @Nullable Item<R> nextFinished;

  /** Whether a thread is in {@link #run}. Unlike the future's state, it stays set on a cancel. */
  volatile boolean running;

  private final Mapping<?, R> mapping;

  Item(
      Mapping<?, R> mapping,
      PoolScope scope,
      Callable<R> body,
      @Nullable Object input,
      long index) {
    super(scope, body, RESULT_OF_CALL);
    this.mapping = mapping;
    this.input = input;
    this.index = index;
  }

  @Override
  public void run() {
    // Set before the future is claimed, so a canceller either stops the body or sees it running.
    running = true;
    try {
      if (mapping.hasFailed()) {
        cancel(false);
      }
      super.run();
      if (hasSucceeded()) {
        mapping.succeeded(this);
      }
    } finally {
      running = false;
      mapping.bodyReturned();
    }
  }

  @Override
  protected void failed() {
    mapping.failed(this);
  }

  @Override
  protected void beforeRemoval() {
    mapping.failed(this);
  }
}
