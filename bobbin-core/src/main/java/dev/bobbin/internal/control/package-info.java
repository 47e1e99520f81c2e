/** Tasks with a priority, a key, a timeout or retries, and tasks that wait for tasks. */
@NullMarked
package dev.bobbin.internal.control;

import org.jspecify.annotations.NullMarked;
