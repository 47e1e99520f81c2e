package dev.bobbin.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** Checks of users' values. */
final class Checks {
  private static final int LONGEST_NAME = 200;
  static final Duration LONGEST_TIME = Duration.ofDays(3650);

  private Checks() {}

  static String name(String what, String text) {
    if (requireNonNull(text, what + " is null").isBlank() || text.length() > LONGEST_NAME) {
      throw new IllegalArgumentException(
          what + " must have 1 to " + LONGEST_NAME + " characters, and not be blank");
    }
    // Half a surrogate pair has no UTF-8, so two such names could become one key.
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw new IllegalArgumentException(what + " has half a character");
    }
    return text;
  }

  static int between(String what, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          what + ": " + value + (value < least ? " is less than " + least : " exceeds " + most));
    }
    return value;
  }

  static Duration atLeast(String what, Duration time, Duration least) {
    if (requireNonNull(time, what + " is null").compareTo(least) < 0) {
      throw new IllegalArgumentException(what + ": " + time + " is less than " + least);
    }
    if (time.compareTo(LONGEST_TIME) > 0) {
      throw new IllegalArgumentException(what + ": " + time + " exceeds ten years");
    }
    return time;
  }
}
