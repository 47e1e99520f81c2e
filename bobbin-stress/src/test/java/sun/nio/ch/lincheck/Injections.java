package sun.nio.ch.lincheck;

/** What instrumented code calls. */
public class Injections {
  public static native void enableThreadLocalEventTracking();

  public static native void disableThreadLocalEventTracking();
}
