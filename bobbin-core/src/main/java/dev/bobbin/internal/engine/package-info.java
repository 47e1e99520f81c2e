/** Admission and dispatch: how a task gets from a submitter to a worker. */
@NullMarked
package dev.bobbin.internal.engine;

import org.jspecify.annotations.NullMarked;
