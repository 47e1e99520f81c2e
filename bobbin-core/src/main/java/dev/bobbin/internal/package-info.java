/** Puts the parts of a pool together. Each package below is one mechanism. */
@NullMarked
package dev.bobbin.internal;

import org.jspecify.annotations.NullMarked;
