package dev.bobbin;

/**
 * What a fixed-rate task does about runs that came due while it was late. Under each policy, later
 * runs stay on the original schedule.
 */
public enum MissedRuns {
  /** Runs every one of them, back to back, as the JDK does. */
  CATCH_UP,

  /** Runs once, immediately, in place of all of them. */
  RUN_ONCE,

  /** Runs none of them, and waits for the next that lies ahead. */
  SKIP
}
