/** Lets Java agents carry their context through Bobbin, as they do through the JDK's pool. */
@NullMarked
package dev.bobbin.internal.agents;

import org.jspecify.annotations.NullMarked;
