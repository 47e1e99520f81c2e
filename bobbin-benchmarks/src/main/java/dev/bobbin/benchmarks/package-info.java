/** Times Bobbin beside other pools. {@link dev.bobbin.benchmarks.Bench} is the way in. */
@NullMarked
package dev.bobbin.benchmarks;

import org.jspecify.annotations.NullMarked;
