package dev.bobbin.internal.futures;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a pool puts around every task.
 *
 * @param context captures on the submitter, and returns what restores that on the runner
 * @param onFailure is told of failures in place of the uncaught-exception handler and the log
 */
public record Surroundings(
    @Nullable Supplier<Supplier<? extends AutoCloseable>> context,
    @Nullable Consumer<? super Throwable> onFailure) {

  public static final Surroundings NONE = new Surroundings(null, null);
}
