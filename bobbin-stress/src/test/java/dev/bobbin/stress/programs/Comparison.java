package dev.bobbin.stress.programs;

import static java.util.stream.Collectors.joining;

import dev.bobbin.stress.programs.Tasks.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** Runs a program on the JDK's pool and then on Bobbin's, and fails at the first difference. */
final class Comparison {
  /** How long a pool may stay restless before it counts as stuck. */
  private static final Duration PATIENCE =
      Duration.ofSeconds(Long.getLong("programs.patience", 60));

  /** The verdict is in by then, so haste can cost only the accuracy of the shrunk program. */
  private static final Duration PATIENCE_WHILE_SHRINKING = Duration.ofMillis(200);

  private static final long LONGEST_RUN_MINUTES = 5;

  private volatile Duration patience = PATIENCE;

  void check(Program program) throws InterruptedException {
    List<Moment> expected = new ArrayList<>();
    List<Moment> actual = new ArrayList<>();
    run("The JDK", program, program.pair().jdk(), expected, rig -> {});
    run(
        "Bobbin",
        program,
        program.pair().bobbin(),
        actual,
        rig -> compare(rig, expected.subList(0, actual.size()), actual));
  }

  private static void compare(Rig rig, List<Moment> expected, List<Moment> actual) {
    int now = actual.size() - 1;
    Moment jdk = expected.get(now);
    Moment bobbin = actual.get(now);
    boolean scheduler = rig.pool instanceof ScheduledExecutorService;
    List<String> differences = new ArrayList<>();
    if (!jdk.result().equals(bobbin.result())
        && !(scheduler
            && Allowances.excusesResult(jdk, expected.get(now - 1), actual.get(now - 1)))) {
      differences.add(difference("RESULT", jdk.result(), bobbin.result()));
    }
    for (Aspect aspect : Aspect.values()) {
      Object wanted = jdk.seen().get(aspect);
      Object found = bobbin.seen().get(aspect);
      if (!wanted.equals(found) && !Allowances.excuses(rig, aspect, jdk, bobbin)) {
        differences.add(difference(aspect, wanted, found));
      }
    }
    if (!differences.isEmpty()) {
      throw new AssertionError("differs after the last step:" + String.join("", differences));
    }
  }

  private static String difference(Object what, Object jdk, Object bobbin) {
    return "\n  %s\n    JDK:    %s\n    Bobbin: %s".formatted(what, jdk, bobbin);
  }

  private void run(
      String side, Program program, Program.Maker maker, List<Moment> story, Consumer<Rig> judge)
      throws InterruptedException {
    FutureTask<Void> run =
        new FutureTask<>(() -> new Run(new Rig(program.pair(), maker), story, judge).play(program));
    Thread driver = new Thread(new ThreadGroup(side), run);
    driver.setDaemon(true);
    driver.start();
    try {
      run.get(LONGEST_RUN_MINUTES, TimeUnit.MINUTES);
    } catch (ExecutionException failed) {
      throw failure(program, story, side + " " + failed.getCause().getMessage(), failed.getCause());
    } catch (TimeoutException hung) {
      throw failure(program, story, side + " hangs in the next step", hung);
    }
  }

  private static AssertionError failure(
      Program program, List<Moment> story, String verdict, Throwable cause) {
    String steps = story.stream().map(moment -> "\n  " + moment).collect(joining());
    return new AssertionError(program.pair().text() + steps + "\n" + verdict, cause);
  }

  private final class Run {
    private final Rig rig;
    private final List<Moment> story;
    private final Consumer<Rig> judge;

    Run(Rig rig, List<Moment> story, Consumer<Rig> judge) {
      this.rig = rig;
      this.story = story;
      this.judge = judge;
    }

    Void play(Program program) throws InterruptedException {
      List<Thread> survivors;
      try {
        take(Step.of("new", _ -> {}));
        for (Step step : program.steps()) {
          take(step);
          for (Optional<Task> next = nextToEnd(); next.isPresent(); next = nextToEnd()) {
            Task task = next.get();
            take(Step.of("  (" + task + " does not block)", _ -> task.release()));
          }
        }
      } finally {
        survivors = rig.dismantle(patience);
      }
      if (!survivors.isEmpty()) {
        throw stuck("leaves threads after shutdownNow: " + survivors);
      }
      return null;
    }

    private Optional<Task> nextToEnd() {
      return rig.tasks.running().stream().filter(task -> !task.kind.blocks()).findFirst();
    }

    private void take(Step step) {
      Object result = rig.take(step);
      Optional<String> unrest = new Rest(rig).await(patience);
      // With every worker busy, nothing shows whether the timer thread has queued what is due.
      rig.time.advance(Duration.ZERO);
      Moment moment = Moment.observe(rig.describe(step), result, rig);
      story.add(moment);
      if (unrest.isPresent()) {
        throw stuck("does not come to rest: " + unrest.get());
      }
      judge.accept(rig);
    }

    private AssertionError stuck(String how) {
      patience = PATIENCE_WHILE_SHRINKING;
      return new AssertionError(how);
    }
  }
}
