package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** The scenes and assertions that the models of a whole pool share. */
abstract class PoolModel extends Model {
  /** Its refusals skip the message, whose figures would add steps and prove nothing. */
  static ThreadPoolBuilder builder() {
    return ThreadPool.builder("model").threadFactory(Model::newThread).whenFull(PoolModel::refuse);
  }

  static ThreadPool onUsersQueue(int core, int max) {
    return new ThreadPool(
        core,
        max,
        0,
        TimeUnit.SECONDS,
        new LinkedBlockingQueue<>(),
        Model::newThread,
        PoolModel::refuse);
  }

  static void refuse(Runnable task, Object pool) {
    throw new RejectedExecutionException();
  }

  /** Starts the core threads and lets them fall asleep. */
  static ThreadPool asleep(ThreadPool pool) {
    pool.prestartAllCoreThreads();
    settle();
    return pool;
  }

  /** Gives the pool a blocking job, which starts if a thread is there for it. */
  static Job occupy(ThreadPool pool) {
    Job job = Job.blocking();
    pool.execute(job);
    settle();
    return job;
  }

  /** Asserts that each job has run once, and then ends the pool. */
  static void assertAllRan(ThreadPool pool, Job... jobs) {
    for (Job job : jobs) {
      assertEquals(1, job.runs(), "runs");
      job.release();
    }
    stop(pool);
  }

  static void stop(ThreadPool pool) {
    pool.shutdown();
    settle();
    assertTerminated(pool);
  }

  static void assertTerminated(ThreadPool pool) {
    assertTrue(pool.isTerminated(), "terminated");
  }
}
