/** Ends a pool: by {@code close}, by {@code stop}, or once it is unreachable. */
@NullMarked
package dev.bobbin.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
