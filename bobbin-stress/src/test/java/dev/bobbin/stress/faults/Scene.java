package dev.bobbin.stress.faults;

import static dev.bobbin.stress.faults.Stage.GROUP;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.Overflow;
import dev.bobbin.PoolMonitor;
import dev.bobbin.Priority;
import dev.bobbin.Scheduler;
import dev.bobbin.SchedulerBuilder;
import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;

/** Short scripts that, between them, walk through each protocol of the core. */
enum Scene {
  STARTING {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(2).build());
      stage.execute(stage.blocking());
      stage.submit(stage.blocking());
      stage.execute(stage.quick());
      stage.act(() -> stage.pool.resize(3, 3));
    }
  },

  WAKING {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(3).prestart().build());
      stage.execute(stage.quick());
      stage.execute(stage.blocking());
      stage.execute(stage.blocking());
      stage.execute(stage.quick());
    }
  },

  RETIRING {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(0, 1).keepAlive(ofNanos(1)).build());
      stage.execute(stage.quick());
      stage.execute(stage.quick());
      stage.execute(stage.quick());
    }
  },

  CROSSING_A_CHUNK {
    @Override
    void play(Stage stage) {
      ThreadPool pool = builder(stage).threads(1).queueCapacity(600).build();
      Job first = stage.blocking();
      pool.execute(first);
      first.accepted = true;
      Runnable removed = () -> {};
      for (int slot = 1; slot < CHUNK_SLOTS - 1; slot++) {
        pool.execute(removed);
      }
      pool.getQueue().clear();
      stage.open(pool);
      stage.execute(stage.quick());
      stage.execute(stage.quick());
      stage.release();
      stage.execute(stage.quick());
    }
  },

  BLOCKING {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(1).queueCapacity(0).whenFull(Overflow.block()).build());
      stage.execute(stage.blocking());
      stage.execute(stage.quick());
      stage.execute(stage.quick());
      stage.release();
      stage.execute(stage.quick());
    }
  },

  EVICTING {
    @Override
    void play(Stage stage) {
      stage.open(
          builder(stage).threads(1).queueCapacity(1).whenFull(Overflow.discardOldest()).build());
      stage.submit(stage.blocking());
      stage.await(stage.submit(stage.quick()));
      stage.submit(stage.quick());
      stage.release();
      stage.submit(stage.quick());
    }
  },

  ENDING_FUTURES {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(1).prestart().build());
      Job cancelled = stage.submit(stage.blocking());
      Job failing = stage.submit(stage.job(() -> Integer.parseInt("fails")));
      Job succeeding = stage.submit(stage.blocking());
      stage.await(cancelled);
      stage.await(failing);
      stage.cancel(cancelled);
      stage.await(succeeding);
      stage.release();
      stage.cancel(succeeding);
      stage.submit(stage.quick());
    }
  },

  SHUTTING_DOWN {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(2).build());
      stage.submit(stage.quick());
      stage.submit(stage.quick());
      stage.act(stage.pool::shutdown);
      stage.submit(stage.quick());
    }
  },

  MONITORING {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(1).monitor(new PoolMonitor() {}).build());
      stage.submit(stage.blocking());
      stage.execute(stage.quick());
      stage.act(() -> stage.pool.setMonitor(PoolMonitor.NONE));
      stage.execute(stage.quick());
    }
  },

  USER_QUEUE {
    @Override
    void play(Stage stage) {
      stage.open(new ThreadPool(0, 1, 1, NANOSECONDS, new LinkedBlockingQueue<>(3), stage.factory));
      stage.execute(stage.quick());
      stage.execute(stage.quick());
      stage.act(() -> stage.pool.setCorePoolSize(1));
      stage.execute(stage.quick());
      stage.execute(stage.quick());
      stage.act(stage.pool::shutdown);
    }
  },

  TIMERS {
    @Override
    void play(Stage stage) {
      stage.open(scheduler(stage));
      // All four share a bucket, so the first to fire moves the others down the wheel.
      stage.schedule(stage.quick(), ofMillis(103));
      stage.schedule(stage.quick(), ofMillis(101));
      stage.schedule(stage.quick(), ofMillis(102));
      Job cancelled = stage.schedule(stage.quick(), ofMillis(104));
      stage.await(cancelled);
      stage.advance(ofMillis(102));
      stage.cancel(cancelled);
      stage.submit(stage.quick());
      stage.act(stage.pool::shutdown);
      stage.advance(ofMillis(1));
    }
  },

  CANCELLING_A_DUE_TIMER {
    @Override
    void play(Stage stage) {
      stage.open(scheduler(stage));
      stage.submit(stage.blocking());
      Job cancelled = stage.schedule(stage.quick(), ofMillis(1));
      stage.await(cancelled);
      stage.advance(ofMillis(1));
      stage.cancel(cancelled);
    }
  },

  DROPPING_TIMERS_AT_SHUTDOWN {
    @Override
    void play(Stage stage) {
      Scheduler timers = scheduler(stage);
      timers.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
      stage.open(timers);
      stage.schedule(stage.blocking(), ofMillis(1));
      stage.act(timers::shutdown);
      stage.advance(ofMillis(1));
    }
  },

  PASSING_A_KEY_ON {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(1).build());
      stage.submit(stage.blocking(), task -> task.key("a"));
      Job cancelled = stage.submit(stage.quick(), task -> task.key("a"));
      stage.submit(stage.quick(), task -> task.key("a").priority(Priority.HIGH));
      stage.submit(stage.quick(), task -> task.priority(Priority.LOW));
      stage.cancel(cancelled);
      stage.release();
      stage.act(stage.pool::shutdown);
    }
  },

  TIMING_OUT_AND_RETRYING {
    @Override
    void play(Stage stage) {
      stage.open(scheduler(stage));
      stage.submitFailingOnce(stage.quick(), ofMillis(1));
      stage.submit(stage.blocking());
      Job late = stage.quick();
      late.mayFailUnrun = true;
      stage.await(stage.submit(late, task -> task.timeout(ofMillis(1))));
      stage.advance(ofMillis(1));
    }
  },

  EVICTING_FROM_A_MAILBOX {
    @Override
    void play(Stage stage) {
      stage.open(
          builder(stage).threads(1).queueCapacity(2).whenFull(Overflow.discardOldest()).build());
      stage.submit(stage.blocking(), task -> task.key("a"));
      stage.await(stage.submit(stage.quick(), task -> task.key("a")));
      stage.cancel(stage.submit(stage.quick()));
      stage.submit(stage.quick(), task -> task.key("a"));
      stage.submit(stage.quick(), task -> task.key("a"));
      stage.release();
    }
  },
  WAITING_BESIDE_AN_IDLE_THREAD {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(2).prestart().build());
      stage.submit(stage.blocking(), task -> task.key("a"));
      Job behind = stage.quick();
      behind.due = Long.MAX_VALUE;
      stage.submit(behind, task -> task.key("a").timeout(Duration.ofHours(1)));
      stage.submitFailingOnce(stage.quick(), Duration.ZERO);
      stage.release();
    }
  },

  STEALING {
    @Override
    void play(Stage stage) {
      stage.openWithResident(builder(stage).workStealing().threads(2).prestart().build());
      stage.submitFromInside(stage.blocking());
      stage.submitFromInside(stage.quick());
    }
  },

  RECALLING_CREDIT {
    @Override
    void play(Stage stage) {
      stage.openWithResident(builder(stage).workStealing().threads(1).build());
      // This takes two of the four places, and the third task from outside needs the spare one.
      stage.submitFromInside(stage.quick());
      stage.execute(stage.quick());
      stage.execute(stage.quick());
      stage.execute(stage.quick());
      stage.submitFromInside(stage.quick());
    }
  },

  HELPING_A_CHILD {
    @Override
    void play(Stage stage) {
      stage.openWithResident(builder(stage).workStealing().helpWhileWaiting().threads(1).build());
      stage.awaitInside(stage.submitFromInside(stage.quick()));
    }
  },

  PASSING_A_GROUPS_PLACE_ON {
    @Override
    void play(Stage stage) {
      stage.openWithGroups(builder(stage).threads(1));
      stage.submit(stage.blocking(), task -> task.group(GROUP).key("a"));
      stage.submit(stage.quick(), task -> task.group(GROUP).key("a"));
      stage.submit(stage.quick(), task -> task.group(GROUP));
      stage.release();
    }
  },

  WAITING_FOR_A_PERMIT {
    @Override
    void play(Stage stage) {
      stage.open(schedulerBuilder(stage).rateLimit(1, ofMillis(1)).build());
      for (Job job : List.of(stage.quick(), stage.quick())) {
        // Either may be the one that waits, and its window may begin at any time.
        job.due = Long.MAX_VALUE;
        stage.submit(job, task -> task);
      }
      stage.advance(ofMillis(1));
    }
  },

  STOPPING_CHILDREN {
    @Override
    void play(Stage stage) {
      stage.openWithResident(builder(stage).workStealing().threads(1).build());
      stage.submitFromInside(stage.quick());
      stage.shutdownNow();
    }
  },

  STOPPING_KEYS {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(1).build());
      stage.submit(stage.blocking(), task -> task.key("a"));
      stage.submit(stage.quick(), task -> task.key("a").priority(Priority.HIGH));
      stage.submit(stage.quick(), task -> task.key("a"));
      stage.release();
      stage.shutdownNow();
    }
  },

  STOPPING {
    @Override
    void play(Stage stage) {
      stage.open(builder(stage).threads(1).build());
      stage.submit(stage.blocking());
      stage.submit(stage.quick());
      stage.shutdownNow();
      stage.submit(stage.quick());
    }
  },

  STOPPING_TIMERS {
    @Override
    void play(Stage stage) {
      stage.open(scheduler(stage));
      stage.schedule(stage.quick(), ofMillis(1));
      stage.schedule(stage.quick(), ofMillis(2));
      stage.advance(ofMillis(1));
      stage.shutdownNow();
      stage.schedule(stage.quick(), ofMillis(1));
    }
  };

  private static final int CHUNK_SLOTS = 512;

  abstract void play(Stage stage);

  private static ThreadPoolBuilder builder(Stage stage) {
    return ThreadPool.builder("scene").threadFactory(stage.factory).queueCapacity(4);
  }

  private static Scheduler scheduler(Stage stage) {
    return schedulerBuilder(stage).build();
  }

  private static SchedulerBuilder schedulerBuilder(Stage stage) {
    return Scheduler.builder("scene")
        .threadFactory(stage.factory)
        .threads(1)
        .queueCapacity(4)
        .timeSource(stage.time);
  }
}
