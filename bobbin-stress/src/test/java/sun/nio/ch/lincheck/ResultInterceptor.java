package sun.nio.ch.lincheck;

/** Replaces the result of one call. */
public abstract class ResultInterceptor {
  public abstract void interceptResult(Object result);

  public abstract Object getEventTrackerData();

  public abstract void setEventTrackerData(Object data);

  public abstract void reset();
}
