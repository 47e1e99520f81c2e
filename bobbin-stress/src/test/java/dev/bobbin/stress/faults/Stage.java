package dev.bobbin.stress.faults;

import dev.bobbin.ManualTime;
import dev.bobbin.Retry;
import dev.bobbin.Scheduler;
import dev.bobbin.Task;
import dev.bobbin.TaskBuilder;
import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * One performance of a {@link Scene}. Each act runs on a thread of its own, so the scene goes on
 * while an act is stalled. Whenever the fault has passed, no task may be left waiting.
 */
final class Stage {
  static final String GROUP = "group";

  /** Below the capacity of a scene's pool. */
  static final int MOST_WAITING_IN_A_GROUP = 3;

  final ManualTime time = new ManualTime();
  final Cast cast = new Cast();
  final ThreadFactory factory = cast::newWorker;
  final List<Job> jobs = new CopyOnWriteArrayList<>();

  final List<Runnable> handedBack = new CopyOnWriteArrayList<>();

  ThreadPool pool;
  boolean stopped;
  boolean hasGroups;

  private final Fault fault;
  private final CountDownLatch gate = new CountDownLatch(1);
  private final Resident resident = new Resident();

  private Stage(Fault fault) {
    this.fault = fault;
  }

  /** Plays the scene under the fault, and audits the pool. */
  static void perform(Scene scene, Fault fault) {
    Stage stage = new Stage(fault);
    try {
      scene.play(stage);
      stage.end();
      new Audit(stage).run();
    } catch (Throwable failure) {
      String state = "%s, under %s%n%s%n%s".formatted(scene, fault, stage.jobs, stage.cast);
      throw new AssertionError(state, failure);
    } finally {
      Step.observe(null);
      fault.lift();
      stage.openGate();
    }
  }

  /** Ends the setting-up, and lets the fault loose. */
  void open(ThreadPool opened) {
    pool = opened;
    cast.awaitRest();
    Step.observe(fault);
  }

  /** Like {@link #open}, with a pool in which each group runs one task at a time. */
  void openWithGroups(ThreadPoolBuilder builder) {
    hasGroups = true;
    open(builder.groupLimits(1, MOST_WAITING_IN_A_GROUP).build());
  }

  /** Like {@link #open}, with one worker kept for calls from inside until {@link #release}. */
  void openWithResident(ThreadPool opened) {
    Job job = job(resident);
    opened.execute(job);
    job.accepted = true;
    cast.until("the resident runs", () -> job.running);
    open(opened);
  }

  Job quick() {
    return job(() -> {});
  }

  /** Returns a job that holds its thread until {@link #release}. */
  Job blocking() {
    return job(Job.waitingFor(gate));
  }

  Job job(Runnable body) {
    Job job = new Job("job " + jobs.size(), body, handedBack);
    jobs.add(job);
    return job;
  }

  void execute(Job job) {
    hand(job, () -> pool.execute(job));
  }

  Job submit(Job job) {
    return hand(job, () -> job.future = pool.submit(job));
  }

  Job submit(Job job, UnaryOperator<TaskBuilder<Void>> options) {
    return hand(job, () -> job.future = options.apply(pool.task(job)).submit());
  }

  Job submitFromInside(Job job) {
    return hand(job, () -> job.future = pool.submit(job), this::actInside);
  }

  /** Has the resident wait for the job, or run it. */
  void awaitInside(Job job) {
    actInside(() -> {
      try {
        if (job.future != null) {
          cast.read(job.future);
        }
      } catch (OutOfMemoryError heapFull) {
        // The job is left to the workers.
      }
    });
  }

  /** The job counts only the attempt that succeeds, which is due after {@code backOff}. */
  Job submitFailingOnce(Job job, Duration backOff) {
    AtomicBoolean failed = new AtomicBoolean();
    Runnable flaky =
        () -> {
          if (!failed.getAndSet(true)) {
            throw new IllegalStateException("first attempt");
          }
          job.run();
        };
    Retry retry = Retry.attempts(2).backOff(backOff, backOff);
    job.due = Long.MAX_VALUE;
    job.mayFailUnrun = fault.mayCostThreads();
    return hand(job, () -> job.future = pool.task(flaky).key("flaky").retry(retry).submit());
  }

  Job schedule(Job job, Duration delay) {
    return hand(
        job,
        () -> {
          job.future = ((Scheduler) pool).schedule(job, delay);
          job.due = time.getAsLong() + delay.toNanos();
        });
  }

  /** Has a thread wait for the job, and a callback count its end. */
  void await(Job job) {
    withFuture(
        job,
        future -> {
          if (future instanceof Task<?> task && !job.hasCallback && !fault.exhaustsTheStack()) {
            task.onComplete((result, failure) -> job.callbacks.incrementAndGet());
            job.hasCallback = true;
          }
          cast.read(future);
        });
  }

  void cancel(Job job) {
    job.ownerCancels = true;
    withFuture(job, future -> future.cancel(true));
  }

  void advance(Duration by) {
    act(() -> time.advance(by), () -> time.advance(Duration.ZERO));
  }

  void release() {
    act(this::openGate);
  }

  void shutdownNow() {
    stopped = true;
    act(() -> handedBack.addAll(pool.shutdownNow()));
  }

  void act(Runnable call) {
    act(call, call);
  }

  /** If the call finds the heap full, {@code again} runs once the fault has passed. */
  private void act(Runnable call, Runnable again) {
    cast.startAct(() -> {
      try {
        call.run();
      } catch (OutOfMemoryError heapFull) {
        fault.sitOut();
        again.run();
      }
    });
    actStarted();
  }

  private void actInside(Runnable call) {
    AtomicBoolean returned = new AtomicBoolean();
    resident.ask(() -> {
      call.run();
      returned.set(true);
    });
    cast.until("the resident's call returns", () -> returned.get() || fault.isActive());
    actStarted();
  }

  private void actStarted() {
    cast.awaitRest();
    fault.actEnded();
    settle();
  }

  private void withFuture(Job job, Consumer<Future<?>> use) {
    act(() -> {
      if (job.future != null) {
        use.accept(job.future);
      }
    });
  }

  private Job hand(Job job, Runnable call) {
    return hand(job, call, this::act);
  }

  private Job hand(Job job, Runnable call, Consumer<Runnable> actor) {
    Runnable recorded =
        () -> {
          try {
            call.run();
          } catch (StackOverflowError overflow) {
            job.overflowedCalls = job.overflowedCalls + 1;
            throw overflow;
          }
          job.accepted = true;
        };
    restIfStackIsFull();
    job.submitting = true;
    actor.accept(() -> {
      try {
        fault.submit(recorded);
      } catch (RejectedExecutionException | OutOfMemoryError refused) {
        // The audit expects no run.
      } finally {
        job.submitting = false;
      }
    });
    restIfStackIsFull();
    return job;
  }

  /** Keeps the scene from sending a worker to sleep in the middle of such a submission. */
  private void restIfStackIsFull() {
    if (fault.exhaustsTheStack()) {
      cast.until("all threads rest", cast::isAtRest);
    }
  }

  /** Waits without touching the pool, as a later task could rescue one that is stranded. */
  private void settle() {
    cast.until(
        "no task waits beside an idle thread",
        () -> fault.isActive() || !anyOwed() || allThreadsBusy());
  }

  private boolean anyOwed() {
    return jobs.stream()
        .anyMatch(job -> job.submitting || (job.isOwed() && job.due <= time.getAsLong()));
  }

  private boolean allThreadsBusy() {
    int threads = fault.mayCostThreads() ? 1 : pool.getMaximumPoolSize();
    return gate.getCount() > 0 && jobs.stream().filter(job -> job.running).count() >= threads;
  }

  private void end() {
    Step.observe(null);
    fault.lift();
    settle();
    if (stopped) {
      // Before the gate opens, so that only its interrupt can end a task that blocks.
      cast.until("shutdownNow ends the pool", pool::isTerminated);
    }
    openGate();
    settle();
  }

  private void openGate() {
    gate.countDown();
    resident.dismiss();
  }
}
