package dev.bobbin.internal.bulk;

import dev.bobbin.internal.admission.Admission;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** How a {@link Mapping} gives its items to a pool. */
public final class MapSubmitter {
  /** Enough that tiny items pay for a wake between them ({@code map}). */
  private static final int USUAL_IN_FLIGHT = 512;

  /** Far longer than a worker takes to free its place once its result can be seen. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final ThreadPoolExecutor pool;
  private final Dispatcher dispatcher;
  private final Admission admission;
  private final History history;

  /** Such a pool cannot say that it is full without its overflow policy being asked. */
  private final boolean mustUseExecute;

  /** What one pool's mappings share. */
  public static final class History {
    /** Whether the last item was accepted without the overflow policy. */
    private volatile boolean hadPlace;
  }

  public MapSubmitter(
      ThreadPoolExecutor pool,
      boolean isSubclassed,
      Dispatcher dispatcher,
      Admission admission,
      History history) {
    this.pool = pool;
    this.dispatcher = dispatcher;
    this.admission = admission;
    this.history = history;
    this.mustUseExecute = isSubclassed && !(dispatcher instanceof OwnQueueDispatcher);
    dispatcher.expectFutures();
  }

  public int defaultInFlight() {
    if (!mustUseExecute) {
      return USUAL_IN_FLIGHT;
    }
    int capacity = dispatcher.capacity();
    int room = capacity > 0 ? capacity : pool.getMaximumPoolSize() / 2;
    return Math.max(1, Math.min(USUAL_IN_FLIGHT, room));
  }

  /** Returns false if the pool is full, without asking its overflow policy. */
  boolean offer(Runnable item) {
    if (mustUseExecute) {
      pool.execute(item);
      return true;
    }
    boolean accepted = admission.offer(item);
    if (accepted && !history.hadPlace) {
      history.hadPlace = true;
    }
    return accepted;
  }

  /** For an item that was not accepted, when no other is in flight. May throw a refusal. */
  void insist(Runnable item) throws InterruptedException {
    // A worker frees its place a moment after its result can be seen, even a former map's.
    if (!(history.hadPlace && dispatcher.offer(item, PATIENCE_NANOS))) {
      history.hadPlace = false;
      admission.admit(item, pool);
    }
  }

  /** Frees the places of cancelled items. On Bobbin's own queue, cancelling has done that. */
  void purge() {
    if (!(dispatcher instanceof OwnQueueDispatcher)) {
      dispatcher.purge();
    }
  }
}
