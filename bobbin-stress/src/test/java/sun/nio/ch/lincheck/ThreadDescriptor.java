package sun.nio.ch.lincheck;

/** Lincheck's record of one thread. */
public abstract class ThreadDescriptor {}
