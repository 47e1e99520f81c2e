package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.Spinner;

/** What the futures of one pool share. A scheduler extends it, to save each timer a field. */
public class FutureScope {
  public final NestedRuns nestedRuns;
  public final Reporter reporter;

  final Spinner spinner;
  final UnreadFailures unread;

  public FutureScope(Reporter reporter) {
    this.nestedRuns = new NestedRuns();
    this.reporter = reporter;
    this.spinner = new Spinner();
    this.unread = new UnreadFailures(reporter);
  }

  /** Makes another face of the same scope. */
  protected FutureScope(FutureScope pool) {
    this.nestedRuns = pool.nestedRuns;
    this.reporter = pool.reporter;
    this.spinner = pool.spinner;
    this.unread = pool.unread;
  }

  /** Logs each failure that nobody has read so far. */
  public void logUnreadFailures() {
    unread.logAll();
  }
}
