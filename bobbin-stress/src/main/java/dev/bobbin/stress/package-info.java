/** The checks behind {@code ./stress}. */
@NullMarked
package dev.bobbin.stress;

import org.jspecify.annotations.NullMarked;
