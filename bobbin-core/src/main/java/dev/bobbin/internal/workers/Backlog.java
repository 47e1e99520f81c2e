package dev.bobbin.internal.workers;

/** What a {@link Crew} needs to know of the work that it serves. */
public interface Backlog {
  /** Opens the line from which a new worker will take its tasks. */
  Feed openFeed();

  /** Whether an idle worker must stay, if its leaving would bring the crew down to this size. */
  boolean needsMoreThan(int threads);

  /** Whether no task is queued. Asked only after shutdown, when none can be accepted. */
  boolean isDrained();
}
