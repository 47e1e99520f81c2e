/** One function over many items. */
@NullMarked
package dev.bobbin.internal.bulk;

import org.jspecify.annotations.NullMarked;
