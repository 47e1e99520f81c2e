/** Attempts: timeouts, retries, and the back-off between them. */
@NullMarked
package dev.bobbin.internal.retry;

import org.jspecify.annotations.NullMarked;
