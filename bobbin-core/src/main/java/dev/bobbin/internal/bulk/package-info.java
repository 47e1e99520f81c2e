/** Many tasks in one call: {@code map}, {@code invokeAll} and {@code invokeAny}. */
@NullMarked
package dev.bobbin.internal.bulk;

import org.jspecify.annotations.NullMarked;
