/** The lock-free task queue. It holds no thread and no clock. */
@NullMarked
package dev.bobbin.internal.queue;

import org.jspecify.annotations.NullMarked;
