package dev.bobbin.internal.support;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Speaks for one pool: its errors and log lines all begin with the pool's name. */
public final class Reporter {
  private static final System.Logger LOG = System.getLogger("dev.bobbin");

  private final String subject;

  public Reporter(String poolName) {
    subject = "Pool " + quote(poolName);
  }

  /** Quotes a user's text so that it cannot end the line or the quotation it stands in. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char letter = text.charAt(i);
      if (Character.isISOControl(letter) || letter == 0x2028 || letter == 0x2029) {
        quoted.append(String.format("\\u%04x", (int) letter));
      } else {
        quoted.append(letter == '"' || letter == '\\' ? "\\" : "").append(letter);
      }
    }
    return quoted.append('"').toString();
  }

  /** Quotes the first few of some texts, and shows if there are more. */
  public static String quoteSome(List<String> texts, int most) {
    return texts.stream()
        .limit(most)
        .map(Reporter::quote)
        .collect(Collectors.joining(", ", "", texts.size() > most ? ", …" : ""));
  }

  /** Returns a stack as it is usually printed, each frame on a new line. */
  public static String lines(List<StackTraceElement> stack) {
    return stack.stream().map(frame -> "\n\tat " + frame).collect(Collectors.joining());
  }

  /** Completes a sentence whose subject is the pool. */
  public String say(String predicate) {
    return subject + " " + predicate;
  }

  public RejectedExecutionException refusal(String reason, @Nullable Throwable cause) {
    return new RejectedExecutionException(say("refused a task: " + reason), cause);
  }

  /** Logs a warning. Never throws, so that a broken logger cannot cost the pool a worker. */
  public void warn(String predicate, @Nullable Throwable cause) {
    try {
      LOG.log(Level.WARNING, say(predicate), cause);
    } catch (Throwable loggerFailure) {
      // Nowhere is left to report to.
    }
  }

  /**
   * Like {@link #warn}, for what may be said while the JVM exits. Logging libraries close in
   * shutdown hooks of their own, so from then on it goes to standard error.
   */
  @SuppressWarnings("SystemOut")
  public void alert(String predicate, @Nullable Throwable cause) {
    if (!jvmIsExiting()) {
      warn(predicate, cause);
    }
    // Asked again, as the log may have closed during that call.
    if (jvmIsExiting()) {
      System.err.println(say(predicate));
      printStackTrace(cause);
    }
  }

  private static void printStackTrace(@Nullable Throwable cause) {
    try {
      if (cause != null) {
        cause.printStackTrace();
      }
    } catch (RuntimeException brokenMessage) {
      // The lines that follow must still be written.
    }
  }

  private static boolean jvmIsExiting() {
    try {
      // The caller is no hook unless they are running, so this removes nothing.
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException hooksAreRunning) {
      return true;
    }
  }

  /** Gives a failure to the current thread's uncaught-exception handler, or else to the log. */
  public void uncaught(Throwable failure) {
    Thread thread = Thread.currentThread();
    try {
      thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
    } catch (Throwable handlerFailure) {
      warn("has an uncaught-exception handler that threw", handlerFailure);
      warn("could not give this failure to the uncaught-exception handler", failure);
    }
  }
}
