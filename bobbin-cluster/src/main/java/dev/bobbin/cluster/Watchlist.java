package dev.bobbin.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bobbin.cluster.TaskFailedException.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The tasks whose outcomes a client waits for. Notices bring them quickly. A slow sweep over all of
 * them finds what notices cannot: those that expired unread, and tasks that the server has lost.
 */
final class Watchlist {
  private static final long SWEEP_NANOS = SECONDS.toNanos(1);
  private static final int IDS_PER_LOOK = 1_000;

  private static final Outcome LOST =
      Outcome.failed(
          Reason.LOST, "the server has lost it, or its result expired before it could be read");

  private final Store store;
  private final Outage outage;
  private final Thread listener;
  private final Map<String, Watch> watches = new ConcurrentHashMap<>();
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile @Nullable Outcome closing;

  // The listener's own.
  private Iterator<Watch> unswept = Collections.emptyIterator();
  private long sweepAt = System.nanoTime();

  /** One id, shared by all the futures that this client has for it. */
  static final class Watch {
    final String id;
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    /** Until then, that the server does not know the task does not mean that it is lost. */
    volatile boolean stored;

    /** How often it was ever opened. Read this before asking the store, for {@link #settle}. */
    final AtomicInteger opens = new AtomicInteger();

    private final AtomicInteger abandons = new AtomicInteger();

    private Watch(String id) {
      this.id = id;
    }
  }

  Watchlist(QueueSettings settings, Store store) {
    this.store = store;
    this.outage = new Outage(settings.say("receives results again."));
    this.listener = new Thread(null, this::listen, settings.name() + "-results", 0, false);
    listener.setDaemon(true);
  }

  /** Comes before the server is asked, as a notice can overtake the server's reply. */
  Watch open(String id) {
    if (!started.get() && started.compareAndSet(false, true)) {
      listener.start();
    }
    Watch opened =
        watches.compute(
            id,
            (key, known) -> {
              Watch watch = known == null ? new Watch(id) : known;
              watch.opens.incrementAndGet();
              return watch;
            });
    // Pairs with close(), which may have passed this watch by.
    Outcome closed = closing;
    if (closed != null) {
      end(opened, closed);
    }
    return opened;
  }

  /** Undoes {@link #open}, for a caller that hands out no future. */
  void abandon(Watch watch) {
    watches.computeIfPresent(
        watch.id,
        (id, known) ->
            known.equals(watch) && watch.abandons.incrementAndGet() == watch.opens.get()
                ? null
                : known);
  }

  /**
   * Ends a watch if the store's answer says so, and returns whether it did.
   *
   * @param opens the watch's, from before the store was asked
   */
  boolean settle(Watch watch, String answer, int opens) {
    if (answer.equals(Store.WAITING)) {
      return false;
    }
    Outcome outcome = answer.equals(Store.UNKNOWN) ? LOST : Format.outcome(answer);
    // Whoever came since may have queued the task again, and asks for itself.
    if (outcome.canBeUndone()
        && watch.equals(
            watches.computeIfPresent(
                watch.id,
                (id, known) -> known.equals(watch) && watch.opens.get() == opens ? null : known))) {
      return false;
    }
    end(watch, outcome);
    return true;
  }

  /** Ends every watch, now and from now on, with this outcome. */
  void close(Outcome closed) {
    closing = closed;
    listener.interrupt();
    watches.values().forEach(watch -> end(watch, closed));
  }

  private void end(Watch watch, Outcome outcome) {
    watches.remove(watch.id, watch);
    watch.outcome.complete(outcome);
  }

  private void listen() {
    while (closing == null) {
      try {
        readNotices();
        if (System.nanoTime() - sweepAt >= 0) {
          sweep();
        }
        outage.end();
      } catch (RuntimeException failure) {
        if (closing == null) {
          outage.endure(failure);
        }
      }
    }
  }

  private void readNotices() {
    List<Watch> toLookUp = new ArrayList<>();
    store
        .awaitNotices()
        .forEach((id, outcome) -> {
          Watch watch = watches.get(id);
          if (watch != null && outcome.equals(Store.LOOK)) {
            toLookUp.add(watch);
          } else if (watch != null) {
            settle(watch, outcome, watch.opens.get());
          }
        });
    lookUp(toLookUp);
  }

  /** Looks up one batch, and goes on only while that ends most of them. */
  private void sweep() {
    if (!unswept.hasNext()) {
      unswept = watches.values().iterator();
    }
    List<Watch> batch = new ArrayList<>();
    do {
      batch.clear();
      while (unswept.hasNext() && batch.size() < IDS_PER_LOOK) {
        Watch watch = unswept.next();
        if (watch.stored) {
          batch.add(watch);
        }
      }
    } while (lookUp(batch) > batch.size() / 2);
    sweepAt = System.nanoTime() + SWEEP_NANOS;
  }

  /** Returns how many of them have ended. */
  private int lookUp(List<Watch> batch) {
    int ended = 0;
    int next = 0;
    while (next < batch.size()) {
      List<Watch> part = batch.subList(next, Math.min(batch.size(), next + IDS_PER_LOOK));
      int[] opens = part.stream().mapToInt(watch -> watch.opens.get()).toArray();
      List<String> answers = store.look(part.stream().map(watch -> watch.id).toList());
      for (int i = 0; i < answers.size(); i++) {
        ended += settle(part.get(i), answers.get(i), opens[i]) ? 1 : 0;
      }
      next += answers.size();
    }
    return ended;
  }
}
