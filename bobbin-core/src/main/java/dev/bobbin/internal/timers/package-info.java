/** Tasks that wait for a time, and the thread that hands them to the pool. */
@NullMarked
package dev.bobbin.internal.timers;

import org.jspecify.annotations.NullMarked;
