package dev.bobbin.examples;

import java.util.concurrent.CompletableFuture;

/** Turns Ctrl-C or SIGTERM into a request to stop, and keeps the JVM up until it is released. */
final class StopSignal {
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();

  StopSignal(Runnable stop) {
    Runnable hook =
        () -> {
          // A hook also runs at an ordinary exit.
          if (!released.isDone()) {
            stop.run();
            released.join();
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(hook, "stop-signal"));
  }

  void release() {
    released.complete(true);
  }
}
