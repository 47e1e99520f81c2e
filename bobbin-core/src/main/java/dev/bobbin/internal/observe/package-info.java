/** Statistics, diagnosis, monitors, warnings, JMX and Flight Recorder events. */
@NullMarked
package dev.bobbin.internal.observe;

import org.jspecify.annotations.NullMarked;
