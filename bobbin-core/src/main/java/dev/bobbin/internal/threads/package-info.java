/** Makes threads, and decides what each inherits. */
@NullMarked
package dev.bobbin.internal.threads;

import org.jspecify.annotations.NullMarked;
