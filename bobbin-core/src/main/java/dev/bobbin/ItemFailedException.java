package dev.bobbin;

import dev.bobbin.internal.bulk.Mapping;
import dev.bobbin.internal.support.Reporter;
import org.jspecify.annotations.Nullable;

/**
 * The first failure in a {@link ThreadPool#map}. Its cause is what the function threw, or a {@link
 * java.util.concurrent.CancellationException} if the pool dropped the item.
 */
public final class ItemFailedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Keeps the message short, as an item may be a whole document. */
  private static final int MAX_ITEM_CHARS = 200;

  private final transient @Nullable Object item;
  private final long index;

  ItemFailedException(Reporter reporter, Mapping.Failure failure) {
    super(
        reporter.say(
            "failed on item %s, %s: %s"
                .formatted(failure.index(), describe(failure.input()), failure.cause())),
        failure.cause());
    this.item = failure.input();
    this.index = failure.index();
  }

  /** Returns the item that failed. */
  public @Nullable Object item() {
    return item;
  }

  /** Returns its position in the input, from 0. */
  public long index() {
    return index;
  }

  private static String describe(@Nullable Object item) {
    try {
      String text = String.valueOf(item);
      return Reporter.quote(
          text.length() <= MAX_ITEM_CHARS ? text : text.substring(0, MAX_ITEM_CHARS) + "...");
    } catch (RuntimeException broken) {
      return "whose toString() throws";
    }
  }
}
