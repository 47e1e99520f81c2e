package dev.bobbin.benchmarks;

import dev.bobbin.benchmarks.Scenario.Figure;
import dev.bobbin.cluster.LocalServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code ./bench} command. */
@Command(
    name = "bench",
    description = "Times Bobbin beside other pools. Run it on a machine that is otherwise idle.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class Bench implements Callable<Integer> {
  private static final int TURNS_PER_TRIAL = 20;
  private static final int SCENARIO_MILLIS = 4_000;

  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FILTER", description = "Runs the workloads whose name contains one.")
  List<String> filters = new ArrayList<>();

  @Option(names = "--quick", description = "One short trial each instead of several longer ones.")
  boolean quick;

  @Option(names = "--trials", description = "At most this many trials each.")
  int trials = Integer.MAX_VALUE;

  @Option(names = "--pools", split = ",", description = "Some of: ${COMPLETION-CANDIDATES}.")
  Set<Contender> pools = EnumSet.allOf(Contender.class);

  @Option(
      names = "--scale",
      description = "Multiplies the size of a batch, or the length of a run. Default: 1.")
  double scale = 1;

  @Option(names = "--cores", description = "Sizes the pools as for this many. Default: all.")
  int cores = Runtime.getRuntime().availableProcessors();

  @Option(names = "--chart", description = "Where the SVG chart goes. Default: ${DEFAULT-VALUE}.")
  Path chart = Path.of(System.getProperty("bobbin.root", ""), "target", "bench.svg");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this text.")
  boolean help;

  public static void main(String[] args) {
    System.exit(command().execute(args));
  }

  static CommandLine command() {
    return new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true);
  }

  @Override
  public Integer call() throws Exception {
    checkOptions();
    List<Workload> workloads =
        runnableOf(
            Workloads.all(cores, scale).stream().filter(each -> matches(each.name())).toList());
    List<Scenario> scenarios =
        Workloads.scenarios(cores).stream().filter(each -> matches(each.name())).toList();
    String machine =
        Tables.format(
            "JDK %d, %d %s cores",
            Runtime.version().feature(),
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("os.arch"));
    if (!workloads.isEmpty()) {
      compare(workloads, machine);
    }
    if (!scenarios.isEmpty()) {
      section(machine + ". Under overload", Tables.scenarios(play(scenarios)));
    }
    return 0;
  }

  private void compare(List<Workload> workloads, String machine) throws Exception {
    Files.createDirectories(chart.toAbsolutePath().resolveSibling(""));
    List<Standing> standings = measure(workloads);
    section(machine + ". Ratio: the best peer's cost over Bobbin's", Tables.summary(standings));
    section("Cost in ns", Tables.costs(standings));
    section("Bytes allocated per task, the workload's own included", Tables.allocation(standings));
    if (workloads.stream().flatMap(each -> entrants(each).stream()).anyMatch(Contender::isDropIn)) {
      section("On a user's queue: the JDK pool's cost over Bobbin's", Tables.dropIns(standings));
    }
    if (workloads.stream().anyMatch(each -> each.kind() == Workload.Kind.SERVER)) {
      section("Servers, each on its stock executor and on Bobbin", Tables.servers(standings));
    }
    if (workloads.stream().anyMatch(each -> each.kind() == Workload.Kind.OPEN_LOOP)) {
      section("Open loop: the wait from arrival to start", Tables.latencies(standings));
    }
    spec.commandLine()
        .getOut()
        .printf(
            "An empty pool of capacity 1,000,000 retains at most %,d bytes.%n",
            Footprint.emptyPool());
    Files.writeString(chart, Chart.draw(standings, machine));
    spec.commandLine().getErr().println("Chart: " + chart);
  }

  private void checkOptions() {
    if (cores < 1 || trials < 1 || !(scale > 0)) {
      throw new ParameterException(
          spec.commandLine(), "--cores, --scale and --trials must be positive");
    }
    List<String> names =
        Stream.concat(
                Workloads.all(cores, scale).stream().map(Workload::name),
                Workloads.scenarios(cores).stream().map(Scenario::name))
            .toList();
    if (names.stream().noneMatch(this::matches)) {
      throw new ParameterException(
          spec.commandLine(),
          "No workload matches " + filters + ". There are: " + String.join(", ", names));
    }
  }

  private List<Workload> runnableOf(List<Workload> chosen) {
    List<Workload> local =
        chosen.stream().filter(each -> each.kind() != Workload.Kind.CLUSTER).toList();
    Optional<String> noServer = LocalServer.missing();
    if (noServer.isEmpty() || local.size() == chosen.size()) {
      return chosen;
    }
    if (local.isEmpty()) {
      throw new ParameterException(spec.commandLine(), noServer.get());
    }
    spec.commandLine().getErr().println("Leaving out the cluster. " + noServer.get());
    return local;
  }

  private boolean matches(String name) {
    return filters.isEmpty()
        || filters.stream()
            .anyMatch(filter -> name.contains(filter.strip().toLowerCase(Locale.ROOT)));
  }

  private List<Standing> measure(List<Workload> workloads) throws Exception {
    List<Standing> standings = new ArrayList<>();
    for (Workload workload : workloads) {
      Standing standing = new Standing(workload);
      standings.add(standing);
      String progress =
          Tables.format("[%3d/%d] %-27s", standings.size(), workloads.size(), workload.name());
      if (workload.kind() == Workload.Kind.OPEN_LOOP) {
        Turns.take(standing, entrants(workload), repeats(workload) * TURNS_PER_TRIAL);
        entrants(workload).forEach(each -> report(progress, each, standing.nanos(each)));
      } else {
        runTrials(standing, progress);
      }
    }
    return standings;
  }

  private Map<String, Map<Contender, List<Figure>>> play(List<Scenario> scenarios)
      throws InterruptedException {
    Duration length =
        Duration.ofMillis((long) Math.ceil(SCENARIO_MILLIS * scale / (quick ? 2 : 1)));
    Map<String, Map<Contender, List<Figure>>> results = new LinkedHashMap<>();
    for (Scenario scenario : scenarios) {
      Map<Contender, List<Figure>> played = new EnumMap<>(Contender.class);
      results.put(scenario.name(), played);
      for (Contender contender : scenario.contenders().stream().filter(pools::contains).toList()) {
        spec.commandLine()
            .getErr()
            .printf(
                "[%3d/%d] %-32s %s%n",
                results.size(), scenarios.size(), scenario.name(), contender.label);
        // To warm up, on a pool of its own.
        scenario.script().play(contender, length.dividedBy(10));
        played.put(contender, scenario.script().play(contender, length));
      }
    }
    return results;
  }

  private void runTrials(Standing standing, String progress) throws RunnerException {
    // Contenders take turns, so that a slow spell of the machine does not fall on one of them.
    for (int repeat = 0; repeat < repeats(standing.workload); repeat++) {
      for (Contender contender : entrants(standing.workload)) {
        Trial trial = Trial.run(standing.workload, contender, quick ? 500 : 1_000);
        standing.add(contender, trial);
        report(progress, contender, trial.nanos());
      }
    }
  }

  private void report(String progress, Contender contender, double nanos) {
    spec.commandLine()
        .getErr()
        .printf("%s %-19s %9s ns%n", progress, contender.label, Tables.figure(nanos));
  }

  private int repeats(Workload workload) {
    return quick ? 1 : Math.min(trials, workload.repeats());
  }

  private List<Contender> entrants(Workload workload) {
    return workload.contenders().stream().filter(pools::contains).toList();
  }

  private void section(String title, String table) {
    spec.commandLine().getOut().printf("%s%n%n%s%n", title, table);
  }
}
