package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.stress.Depth;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.function.Executable;

/**
 * Checks the shipped classes under many schedules. A model sets a scene, lets some threads {@link
 * #race}, and asserts what holds once nothing can move. A failure prints its schedule step by step.
 *
 * <p>One thread runs at a time, and can be preempted at each access to a field, an array or a lock,
 * except inside a plain collection. So memory is sequentially consistent: weaker orderings are not
 * checked here. A parked thread stays parked until it is unparked or interrupted, or until {@link
 * #elapse} ends its wait.
 *
 * <p>Models use JUnit's assertions, as Lincheck calls {@code equals} on AssertJ's, which throws.
 */
public abstract class Model {
  private static final int RANDOM_SCHEDULES = 20;
  private static final int RANDOM_SCHEDULES_IF_LARGE = 150;
  private static final int RANDOM_SCHEDULES_IF_BRIEF = 30;

  /** The depth from which large models are treated like the rest. */
  private static final int DEEP = 10;

  /** The depth from which each model has one more preemption, at some hundred times the cost. */
  private static final int DEEPEST = 100;

  // Static, as Lincheck would try to copy whatever the model's lambda captured.
  private static Executable current;

  private String name;

  @BeforeEach
  void remember(TestInfo test) {
    name = test.getTestMethod().orElseThrow().getName();
  }

  /** Tries every schedule with up to this many preemptions, then random ones with more. */
  protected final void check(int preemptions, Executable model) {
    explore(preemptions + (Depth.times(1) < DEEPEST ? 0 : 1), RANDOM_SCHEDULES, model);
  }

  /** For a model with thousands of single preemptions, which the quickest run only samples. */
  protected final void checkLarge(Executable model) {
    sampleUnlessDeep(RANDOM_SCHEDULES_IF_LARGE, model);
  }

  /** Like {@link #checkLarge}, with a smaller sample, for one of many models of one protocol. */
  protected final void checkBriefly(Executable model) {
    sampleUnlessDeep(RANDOM_SCHEDULES_IF_BRIEF, model);
  }

  private void sampleUnlessDeep(int samples, Executable model) {
    if (Depth.times(1) < DEEP) {
      explore(0, samples, model);
    } else {
      check(1, model);
    }
  }

  private void explore(int preemptions, int samples, Executable model) {
    Schedules schedules = new Schedules(preemptions, Depth.times(samples));
    current = model;
    Instrumented.include(getClass());
    Explorer.explore(schedules, Model::runOnce);
    System.out.println(name + ": " + schedules);
  }

  /** Runs each action on a new thread, against all other threads, until each blocks or ends. */
  protected static void race(Executable... actions) {
    for (Executable action : actions) {
      start(action);
    }
    runOthers(true);
  }

  /** Lets the other threads run, in one fixed order, until each blocks or ends. */
  protected static void settle() {
    runOthers(false);
  }

  /** Starts a thread, which first runs in the next {@link #race} or {@link #settle}. */
  protected static void start(Executable action) {
    newThread(() -> attempt(action)).start();
  }

  /** A thread factory whose threads fail the model with what they do not catch. */
  protected static Thread newThread(Runnable body) {
    // The JVM would call the handler only once the thread counts as ended, and the run may be over.
    Thread thread = new Thread(() -> attempt(body::run), "model");
    // For what a pool reports itself.
    thread.setUncaughtExceptionHandler((failed, failure) -> Explorer.fail(failure));
    return thread;
  }

  /** Moves the clock on, and ends the timed waits that this uses up. */
  protected static void elapse(Duration time) {
    for (Thread thread : Explorer.advanceClock(time.toNanos())) {
      LockSupport.unpark(thread);
    }
  }

  private static void runOnce() {
    Explorer.forgetFailure();
    attempt(current);
    settle();
    attempt(() -> assertTrue(Explorer.othersHaveEnded(), "every thread has ended"));
    Explorer.throwFirstFailure();
  }

  private static void runOthers(boolean race) {
    Explorer.runOthers(race);
    while (Explorer.nappers().length > 0) {
      LockSupport.unpark(Explorer.nappers()[0]);
      Explorer.runOthers(false);
    }
    Explorer.throwFirstFailure();
  }

  private static void attempt(Executable action) {
    try {
      action.execute();
    } catch (Throwable failure) {
      Explorer.fail(failure);
    }
  }
}
