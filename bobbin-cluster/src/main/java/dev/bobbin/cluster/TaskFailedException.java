package dev.bobbin.cluster;

/** Why a {@link ClusterTask} has no result. */
public final class TaskFailedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The kinds of failure. */
  public enum Reason {
    /** The handler threw. The message has the class and message; the worker logs the stack. */
    THREW,
    /** The worker that took the task has no handler for its type. */
    UNKNOWN_TYPE,
    /** The worker could not read the task or its argument. */
    MALFORMED,
    /** The task ran, but its result is too large, or could not be written or read as JSON. */
    BAD_RESULT,
    /** The task is kept but not run. See {@link ClusterQueue#listSetAside}. */
    SET_ASIDE,
    /** The server has lost the task, or its result expired before this client could read it. */
    LOST,
    /** This client was closed first. The task is still on the server. */
    CLOSED
  }

  private final String taskId;
  private final Reason reason;

  TaskFailedException(String taskId, Reason reason, String detail) {
    super("Task " + Format.quote(taskId) + " has no result (" + reason + "): " + detail);
    this.taskId = taskId;
    this.reason = reason;
  }

  /** Returns the task's id. */
  public String taskId() {
    return taskId;
  }

  /** Returns the kind of failure. */
  public Reason reason() {
    return reason;
  }
}
