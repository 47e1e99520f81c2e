/** Puts what a pool is doing into words and events. */
@NullMarked
package dev.bobbin.internal.observe;

import org.jspecify.annotations.NullMarked;
