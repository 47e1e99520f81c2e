package dev.bobbin;

/** What a fixed-rate task does about runs that came due while it was late. All keep its phase. */
public enum MissedRuns {
  /** Runs every one of them, back to back, as the JDK does. */
  CATCH_UP,

  /** Runs once, at once, for all of them. */
  RUN_ONCE,

  /** Runs none of them, and waits for the next that lies ahead. */
  SKIP
}
