package dev.bobbin.internal.admission;

import java.util.function.BiConsumer;

/**
 * What one of Bobbin's overflow policies does.
 *
 * @param grows whether it adds threads, which not every pool allows
 * @param runsInCaller whether the task counts as refused even though the policy does not throw
 */
public record OverflowPolicy(
    String description,
    boolean grows,
    boolean runsInCaller,
    BiConsumer<Overflows, Runnable> action) {}
