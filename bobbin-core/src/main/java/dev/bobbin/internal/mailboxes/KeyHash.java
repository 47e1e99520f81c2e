package dev.bobbin.internal.mailboxes;

/**
 * Chooses a key's stripe, in the highest bits of its hash, and its bucket, in the lowest.
 *
 * <p>Consecutive ids take the stripes in turn, and then the next bucket of each. That halves their
 * cost in a table too large for the caches ({@code huge-keys}). Any other pattern is scattered.
 */
final class KeyHash {
  /** Keeps a submitter and a few workers from meeting on one monitor ({@code keys}). */
  static final int STRIPES = 64;

  private static final int STRIPE_BITS = Integer.numberOfTrailingZeros(STRIPES);
  private static final int BUCKET_BITS = Integer.SIZE - STRIPE_BITS;
  private static final int BUCKET_MASK = (1 << BUCKET_BITS) - 1;

  /** A row is one id for each stripe. Rows stay side by side in runs of two to this power. */
  private static final int RUN_BITS = 8;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private KeyHash() {}

  static int of(Object key) {
    int code = key.hashCode();
    int row = code >>> STRIPE_BITS;
    int stripe = code + scatter(row);
    int bucket = row + scatter(row >>> RUN_BITS);
    return (stripe << BUCKET_BITS) | (bucket & BUCKET_MASK);
  }

  static int stripe(int hash) {
    return hash >>> BUCKET_BITS;
  }

  static int scatter(int bits) {
    long product = bits * GOLDEN_RATIO;
    return (int) (((product ^ (product >>> Integer.SIZE)) * GOLDEN_RATIO) >>> Integer.SIZE);
  }
}
