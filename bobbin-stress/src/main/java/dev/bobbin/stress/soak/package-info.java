/**
 * The soak behind {@code ./stress}. {@code Rounds} gives one pool after another to a {@code Round},
 * which sends {@code Wave}s of {@code Probe}s through it and audits each one.
 */
@NullMarked
package dev.bobbin.stress.soak;

import org.jspecify.annotations.NullMarked;
