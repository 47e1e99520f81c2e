/** Metrics and context propagation for Bobbin's pools, through Micrometer. */
@NullMarked
package dev.bobbin.micrometer;

import org.jspecify.annotations.NullMarked;
