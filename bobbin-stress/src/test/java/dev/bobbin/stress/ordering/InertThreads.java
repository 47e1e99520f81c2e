package dev.bobbin.stress.ordering;

import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.internal.workers.Worker;
import dev.bobbin.internal.workers.WorkerSet;
import java.lang.invoke.VarHandle;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;

/** Makes threads that the pool counts but that never run, so that actors can play its workers. */
public final class InertThreads implements ThreadFactory {
  public static final Reporter REPORTER = new Reporter("ordering");

  private static final VarHandle WORKER_SET = Private.field(Worker.class, "workers");
  private static final VarHandle WORKERS = Private.field(WorkerSet.class, "workers");

  private final Queue<Inert> unplayed = new ConcurrentLinkedQueue<>();

  @Override
  public Thread newThread(Runnable worker) {
    Inert thread = new Inert((Worker) worker);
    unplayed.add(thread);
    return thread;
  }

  /**
   * Returns an dispatcher with all its threads started. They sleep no longer than {@link Patience}.
   */
  public OwnQueueDispatcher dispatcher(int threads, int capacity) {
    Limits limits = new Limits(threads, threads, 0, capacity, Patience.NANOS, true, true);
    OwnQueueDispatcher dispatcher = new OwnQueueDispatcher(limits, this, new NoHooks(), REPORTER);
    for (int i = 0; i < threads; i++) {
      dispatcher.prestart();
    }
    return dispatcher;
  }

  /** Has the pool take the calling thread for that of its oldest unplayed worker. */
  @SuppressWarnings("unchecked")
  public Worker play() {
    Inert thread = unplayed.remove();
    Map<Thread, Worker> workers =
        (Map<Thread, Worker>) WORKERS.get((WorkerSet) WORKER_SET.get(thread.worker));
    workers.put(Thread.currentThread(), workers.remove(thread));
    return thread.worker;
  }

  /** Runs, to its end, each worker that nobody plays yet. */
  public void playTheRest() {
    while (!unplayed.isEmpty()) {
      play().run();
    }
  }

  private static final class Inert extends Thread {
    final Worker worker;

    Inert(Worker worker) {
      super("inert");
      this.worker = worker;
    }

    @Override
    public void start() {}
  }

  private static final class NoHooks implements Hooks {
    @Override
    public void beforeExecute(Thread thread, Runnable task) {}

    @Override
    public void afterExecute(Runnable task, Throwable failure) {}

    @Override
    public void terminated() {}
  }
}
