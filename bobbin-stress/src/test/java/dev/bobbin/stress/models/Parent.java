package dev.bobbin.stress.models;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/**
 * A task that keeps its worker, and submits from there. It takes orders from a model's main thread,
 * and acts on them in the next race or when the model settles.
 */
final class Parent implements Runnable {
  private final Executor pool;
  private final Queue<Job> children = new ArrayDeque<>();
  private boolean released;
  private Thread worker;

  private Parent(Executor pool) {
    this.pool = pool;
  }

  /** Returns a parent that is running. */
  static Parent in(Executor pool) {
    Parent parent = new Parent(pool);
    pool.execute(parent);
    Model.settle();
    return parent;
  }

  @Override
  public void run() {
    worker = Thread.currentThread();
    while (!released || !children.isEmpty()) {
      if (children.isEmpty()) {
        LockSupport.park();
      } else {
        children.remove().offerTo(pool);
      }
    }
  }

  void submit(Job... jobs) {
    children.addAll(List.of(jobs));
    LockSupport.unpark(worker);
  }

  /** Lets it end once it has submitted its children. */
  void release() {
    released = true;
    LockSupport.unpark(worker);
  }
}
