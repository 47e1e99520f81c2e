package dev.bobbin.stress.programs;

import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A synchronous queue that tells when a taker has been given a task and has not yet woken. */
@SuppressWarnings("serial")
final class HandOff extends SynchronousQueue<Runnable> {
  private final AtomicInteger underWay = new AtomicInteger();

  boolean isUnderWay() {
    return underWay.get() > 0;
  }

  @Override
  public boolean offer(Runnable task) {
    boolean taken = super.offer(task);
    if (taken) {
      underWay.incrementAndGet();
    }
    return taken;
  }

  @Override
  public Runnable take() throws InterruptedException {
    return arrived(super.take());
  }

  @Override
  public Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
    return arrived(super.poll(timeout, unit));
  }

  private Runnable arrived(Runnable task) {
    if (task != null) {
      underWay.decrementAndGet();
    }
    return task;
  }
}
