package dev.bobbin.stress.ordering;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;

/** The three ways from a submitter to a worker. */
enum PoolKind {
  OWN_QUEUE,
  USER_QUEUE,
  SCHEDULER;

  static PoolKind any() {
    return values()[ThreadLocalRandom.current().nextInt(values().length)];
  }

  /** Returns a pool of at most one thread, which retires once it has idled for this long. */
  ThreadPool ofOneThread(long keepAliveNanos, ThreadFactory threads) {
    ThreadPool pool =
        switch (this) {
          case OWN_QUEUE ->
              ThreadPool.builder("ordering").threads(0, 1).threadFactory(threads).build();
          case USER_QUEUE ->
              new ThreadPool(0, 1, 0, NANOSECONDS, new LinkedBlockingQueue<>(), threads);
          case SCHEDULER -> new Scheduler(0, threads);
        };
    pool.setKeepAliveTime(keepAliveNanos, NANOSECONDS);
    return pool;
  }
}
