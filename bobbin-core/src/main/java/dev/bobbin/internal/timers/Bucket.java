package dev.bobbin.internal.timers;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The timers of one slot of a wheel, in the order added.
 *
 * <p>They are kept in small arrays and are not linked to each other: a link from an old timer to a
 * new one would cost the collector more than all the rest of scheduling.
 */
final class Bucket {
  /** Two cache lines, and 1.5 bytes of headers for each timer. */
  static final int PAGE_SLOTS = 32;

  final int index;

  /** At or before every deadline here. A removal may leave it earlier than it need be. */
  long earliest = Long.MAX_VALUE;

  private @Nullable Page first;
  private @Nullable Page last;

  /** A fixed array of slots, unlinked once its last timer is removed. */
  static final class Page {
    final Bucket bucket;
    final @Nullable Timer<?>[] slots = new Timer<?>[PAGE_SLOTS];
    @Nullable Page previous;
    @Nullable Page next;
    byte filled;
    byte live;

    Page(Bucket bucket, @Nullable Page previous) {
      this.bucket = bucket;
      this.previous = previous;
    }
  }

  Bucket(int index) {
    this.index = index;
  }

  boolean isEmpty() {
    return first == null;
  }

  void add(Timer<?> timer, long due) {
    // Make every call before any write, so that a stack overflow cannot leave a timer half added.
    long least = Math.min(earliest, due);
    Page page = last;
    if (page == null || page.filled == PAGE_SLOTS) {
      page = appendPage();
    }
    timer.page = page;
    timer.slot = page.filled;
    page.slots[page.filled++] = timer;
    page.live++;
    earliest = least;
  }

  void remove(Timer<?> timer, Page page) {
    timer.page = null;
    page.slots[timer.slot] = null;
    if (--page.live == 0) {
      unlink(page);
    }
  }

  void copyTo(List<Timer<?>> sink) {
    for (Page page = first; page != null; page = page.next) {
      for (Timer<?> timer : page.slots) {
        if (timer != null) {
          sink.add(timer);
        }
      }
    }
  }

  /**
   * Empties the bucket. {@code move} must give each timer a page elsewhere, or none. If it throws,
   * that timer and the later ones are still here.
   */
  void drain(Consumer<Timer<?>> move) {
    for (Page page = first; page != null; page = first) {
      for (int slot = 0; slot < page.filled; slot++) {
        Timer<?> timer = page.slots[slot];
        if (timer != null) {
          move.accept(timer);
          page.slots[slot] = null;
          page.live--;
        }
      }
      unlink(page);
    }
  }

  private Page appendPage() {
    Page page = new Page(this, last);
    if (last == null) {
      first = page;
    } else {
      last.next = page;
    }
    last = page;
    return page;
  }

  private void unlink(Page page) {
    if (page.previous == null) {
      first = page.next;
    } else {
      page.previous.next = page.next;
    }
    if (page.next == null) {
      last = page.previous;
    } else {
      page.next.previous = page.previous;
    }
    // Unlink, or a dead page in the old generation would keep its successors alive.
    page.next = null;
    if (first == null) {
      earliest = Long.MAX_VALUE;
    }
  }
}
