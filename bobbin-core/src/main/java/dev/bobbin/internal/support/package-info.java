/** Small parts that know nothing of pools. */
@NullMarked
package dev.bobbin.internal.support;

import org.jspecify.annotations.NullMarked;
