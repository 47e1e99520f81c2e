package sun.nio.ch.lincheck;

/** What instrumented code reports to. */
public interface EventTracker {}
