/** The tasks that are ready to run, and how workers find them and are woken. */
@NullMarked
package dev.bobbin.internal.dispatch;

import org.jspecify.annotations.NullMarked;
