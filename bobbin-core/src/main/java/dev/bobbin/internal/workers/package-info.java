/** Threads: starting them, running tasks on them, retiring them, and the pool's lifecycle. */
@NullMarked
package dev.bobbin.internal.workers;

import org.jspecify.annotations.NullMarked;
