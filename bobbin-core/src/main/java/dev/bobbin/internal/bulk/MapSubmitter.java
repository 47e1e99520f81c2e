package dev.bobbin.internal.bulk;

import dev.bobbin.internal.admission.Admission;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** How a {@link Mapping} gives its items to a pool. */
public final class MapSubmitter {
  /** Enough to spread the cost of waking a worker over many tiny items ({@code map}). */
  private static final int USUAL_IN_FLIGHT = 512;

  /** Far longer than a worker takes to free its place once its result can be seen. */
  private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final ThreadPoolExecutor pool;
  private final Dispatcher dispatcher;
  private final Admission admission;
  private final History history;

  /**
   * True for a subclass on a user's queue, whose {@code execute} must see every item. A full pool
   * then goes straight to its overflow policy.
   */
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
    boolean accepted = admission.offer(admission.grouped(item));
    if (accepted && !history.hadPlace) {
      history.hadPlace = true;
    }
    return accepted;
  }

  /**
   * Submits an item that {@link #offer} turned down, when the mapping has no other in flight to
   * wait for. The overflow policy may throw.
   */
  void submitWhenFull(Runnable item) throws InterruptedException {
    // The pool may only seem full: a worker frees its place just after it publishes its result,
    // which may belong to an earlier map. So wait briefly before asking the overflow policy.
    if (!(history.hadPlace && dispatcher.offer(admission.grouped(item), MAX_WAIT_NANOS))) {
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
