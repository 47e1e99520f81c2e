/** A live web page for pools. Start at {@link dev.bobbin.console.PoolConsole}. */
@NullMarked
package dev.bobbin.console;

import org.jspecify.annotations.NullMarked;
