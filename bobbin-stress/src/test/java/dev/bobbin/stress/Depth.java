package dev.bobbin.stress;

/** How far the checks go: 1 under {@code mvn verify}, and more under {@code ./stress}. */
public final class Depth {
  private static final int FACTOR = Integer.getInteger("stress.depth", 1);

  private Depth() {}

  /** Scales the number of rounds that {@code mvn verify} has time for. */
  public static int times(int quick) {
    return Math.multiplyExact(quick, FACTOR);
  }
}
