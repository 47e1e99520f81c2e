package dev.bobbin.stress.soak;

import static java.util.Objects.requireNonNullElse;

import java.io.PrintWriter;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code ./stress} command. */
@Command(
    name = "stress",
    description = "Soaks pools and schedulers in random traffic, and audits every task.",
    footer = {
      "%nExits with 0 if all is well, 1 on a failure and 2 on bad input.",
      "For the other checks: stress models|ordering|programs|faults [DEPTH]"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class Soak implements Callable<Integer> {
  private static final Duration DEFAULT_DURATION = Duration.ofMinutes(1);

  /** A wave takes milliseconds. The rest is for a machine that is overloaded. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  @Spec CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "DURATION",
      converter = TypedDuration.class,
      description = "How long to run: 30s, 5m, 2h or PT30S. Default: 1m.")
  @Nullable Duration duration;

  @Option(names = "--tasks", paramLabel = "N", description = "Runs until N tasks are audited.")
  @Nullable Long tasks;

  @Option(names = "--virtual", description = "Works and submits on virtual threads.")
  boolean virtual;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Repeats a run's pools and traffic, though not its timing. Default: random.")
  long seed = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);

  @Option(
      names = "--counters",
      description = "Instead, floods one pool past 2^32 tasks, or --tasks, and checks it there.")
  boolean counters;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this text.")
  boolean help;

  public static void main(String[] args) {
    System.exit(command().execute(args));
  }

  static CommandLine command() {
    return new CommandLine(new Soak());
  }

  @Override
  public Integer call() throws InterruptedException {
    if (tasks != null && tasks < 1) {
      throw badInput("--tasks must be positive, but is " + tasks);
    }
    if (duration != null && (tasks != null || counters)) {
      throw badInput("--tasks and --counters run to a count, so they take no duration");
    }
    ThreadFactory kind = virtual ? Thread.ofVirtual().factory() : Thread::new;
    Watchdog watchdog = new Watchdog(kind, PATIENCE);
    Optional<String> failure = watchdog.supervise(scenario(watchdog));
    failure.ifPresent(spec.commandLine().getErr()::println);
    return failure.isPresent() ? 1 : 0;
  }

  private Watchdog.Scenario scenario(Watchdog watchdog) {
    PrintWriter out = spec.commandLine().getOut();
    if (counters) {
      return new Counters(watchdog, out, requireNonNullElse(tasks, Counters.INT_RANGE));
    }
    Rounds.Goal goal =
        tasks == null
            ? new Rounds.Goal(requireNonNullElse(duration, DEFAULT_DURATION), Long.MAX_VALUE)
            : new Rounds.Goal(ChronoUnit.FOREVER.getDuration(), tasks);
    return new Rounds(watchdog, out, goal, seed);
  }

  private ParameterException badInput(String complaint) {
    return new ParameterException(spec.commandLine(), complaint);
  }
}
