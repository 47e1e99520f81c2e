package dev.bobbin.stress.soak;

import java.util.Locale;

/** What became of a task. Each task meets exactly one of these. */
enum Fate {
  RAN,
  RAN_IN_CALLER,
  REFUSED,
  DROPPED,
  CANCELLED,
  REMOVED,
  HANDED_BACK;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
