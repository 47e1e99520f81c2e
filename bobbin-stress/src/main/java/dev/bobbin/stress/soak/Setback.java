package dev.bobbin.stress.soak;

/** What an attempt throws on purpose, to be retried. */
final class Setback extends RuntimeException {
  private static final long serialVersionUID = 1;

  Setback() {
    super("planned", null, false, false);
  }
}
