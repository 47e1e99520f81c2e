package dev.bobbin.stress.faults;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The body of a job that keeps its worker, and makes calls from there. */
final class Resident implements Runnable {
  private final BlockingQueue<Runnable> calls = new LinkedBlockingQueue<>();
  private boolean dismissed;

  @Override
  public void run() {
    try {
      while (!dismissed) {
        calls.take().run();
      }
    } catch (InterruptedException interrupt) {
      calls.forEach(Runnable::run);
    }
  }

  void ask(Runnable call) {
    calls.add(call);
  }

  /** It first makes the calls that it has been asked for. */
  void dismiss() {
    ask(() -> dismissed = true);
  }
}
