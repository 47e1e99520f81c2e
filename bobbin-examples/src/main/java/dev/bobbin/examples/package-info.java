/** Small, complete programs on Bobbin. {@link dev.bobbin.examples.Demo} is the way in. */
@NullMarked
package dev.bobbin.examples;

import org.jspecify.annotations.NullMarked;
