/** Whether a task gets in, and what happens to it if the pool is full. */
@NullMarked
package dev.bobbin.internal.admission;

import org.jspecify.annotations.NullMarked;
