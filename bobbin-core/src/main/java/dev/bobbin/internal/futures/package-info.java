/** The result of a task, and those who wait for it. */
@NullMarked
package dev.bobbin.internal.futures;

import org.jspecify.annotations.NullMarked;
