package dev.bobbin.spring;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Runs a task under the MDC of the thread that made this, and gives the runner its own back. */
final class MdcTask implements Runnable {
  private final @Nullable Map<String, String> submitters = MDC.getCopyOfContextMap();
  private final Runnable task;

  MdcTask(Runnable task) {
    this.task = task;
  }

  @Override
  public void run() {
    Map<String, String> own = MDC.getCopyOfContextMap();
    replaceMdc(submitters);
    try {
      task.run();
    } finally {
      replaceMdc(own);
    }
  }

  private static void replaceMdc(@Nullable Map<String, String> entries) {
    MDC.setContextMap(requireNonNullElse(entries, Map.of()));
  }
}
