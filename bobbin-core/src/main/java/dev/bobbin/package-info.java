/** Bobbin's public API. Start at {@link dev.bobbin.ThreadPool}. */
@NullMarked
package dev.bobbin;

import org.jspecify.annotations.NullMarked;
