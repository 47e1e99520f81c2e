/** The ways to end a pool that wait for it: {@code close}, {@code stop}, and being dropped. */
@NullMarked
package dev.bobbin.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
