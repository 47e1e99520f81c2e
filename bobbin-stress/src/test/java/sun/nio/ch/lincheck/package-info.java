/**
 * Stand-ins for the compiler only. Lincheck keeps the real types in a jar inside its jar, out of
 * the compiler's reach, and puts them on the boot class path, where they hide these.
 */
package sun.nio.ch.lincheck;
