package dev.bobbin.benchmarks;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.bobbin.benchmarks.Scenario.Figure;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The results as Markdown tables that also line up in a terminal. */
final class Tables {
  private Tables() {}

  static String summary(List<Standing> standings) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "Workload", "Threads", "Bobbin ns", "Best peer", "Peer ns", "Ratio", "Target", "Met"));
    for (Standing standing : standings) {
      Workload workload = standing.workload;
      rows.add(
          List.of(
              workload.name(),
              String.valueOf(workload.threads()),
              figure(standing.nanos(Contender.BOBBIN)),
              standing.bestPeer().map(peer -> peer.label).orElse("-"),
              figure(standing.bestPeer().map(standing::nanos).orElse(Double.NaN)),
              ratio(standing.ratio()),
              format("%.1fx", workload.target()),
              verdict(standing)));
    }
    return render(rows);
  }

  static String costs(List<Standing> standings) {
    return grids(
        standings, contender -> true, (standing, contender) -> figure(standing.nanos(contender)));
  }

  static String allocation(List<Standing> standings) {
    return grids(
        standings,
        contender -> !contender.isDropIn(),
        (standing, contender) -> figure(standing.bytesPerTask(contender)));
  }

  static String dropIns(List<Standing> standings) {
    return grid(
        standings.stream().filter(each -> each.workload.kind() == Workload.Kind.LEAD).toList(),
        Contender::isDropIn,
        (standing, dropIn) -> ratio(standing.nanos(dropIn.replaced()) / standing.nanos(dropIn)));
  }

  static String servers(List<Standing> standings) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "Workload",
            "Clients",
            "Stock req/s",
            "Bobbin req/s",
            "Ratio",
            "Stock p99 ms",
            "Bobbin p99 ms"));
    for (Standing standing : standings) {
      if (standing.workload.subject() instanceof Server server) {
        rows.add(
            List.of(
                standing.workload.name(),
                String.valueOf(standing.workload.submitters()),
                perSecond(standing.nanos(server.stock())),
                perSecond(standing.nanos(Contender.BOBBIN)),
                ratio(standing.ratio()),
                millis(standing.nanos(server.stock(), Percentile.P99)),
                millis(standing.nanos(Contender.BOBBIN, Percentile.P99))));
      }
    }
    return render(rows);
  }

  static String latencies(List<Standing> standings) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of("Workload", "Pool", "p50 µs", "p99 µs", "p99.9 µs", "p99 in half of the turns"));
    for (Standing standing : standings) {
      if (standing.workload.kind() == Workload.Kind.OPEN_LOOP) {
        Stream.concat(Stream.of(Contender.BOBBIN), standing.bestPeer().stream())
            .filter(standing::has)
            .forEach(each -> rows.add(row(standing.workload.name(), percentiles(standing, each))));
      }
    }
    return render(rows);
  }

  private static List<String> percentiles(Standing standing, Contender contender) {
    List<String> cells = new ArrayList<>();
    for (Percentile each : Percentile.values()) {
      cells.add(figure(standing.nanos(contender, each) / 1e3));
    }
    List<Double> spread = standing.middleHalf(contender);
    cells.add(figure(spread.get(0) / 1e3) + " to " + figure(spread.get(1) / 1e3));
    return row(contender.label, cells);
  }

  /** Takes each contender's figures, by the scenario's name. */
  static String scenarios(Map<String, Map<Contender, List<Figure>>> results) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("Workload", "Figure", "Bobbin", "JDK", "Target", "Met"));
    results.forEach((name, played) -> {
      List<Figure> figures = played.values().stream().findAny().orElse(List.of());
      for (int i = 0; i < figures.size(); i++) {
        double bobbin = valueOf(played.get(Contender.BOBBIN), i);
        double jdk = valueOf(played.get(Contender.JDK), i);
        rows.add(row(name, scenarioCells(figures.get(i), bobbin, jdk)));
      }
    });
    return render(rows);
  }

  private static double valueOf(@Nullable List<Figure> figures, int index) {
    return figures == null ? Double.NaN : figures.get(index).value();
  }

  private static List<String> scenarioCells(Figure kind, double bobbin, double jdk) {
    String target = "-";
    if (Double.isFinite(kind.least())) {
      target = format("at least %,.0f", kind.least());
    } else if (Double.isFinite(kind.most())) {
      target = format("at most %,.0f", kind.most());
    }
    String met = bobbin >= kind.least() && bobbin <= kind.most() ? "yes" : "NO";
    boolean judged = !target.equals("-") && !Double.isNaN(bobbin);
    return List.of(kind.label(), figure(bobbin), figure(jdk), target, judged ? met : "-");
  }

  static String ratio(double ratio) {
    return Double.isNaN(ratio) ? "-" : format("%.2fx", ratio);
  }

  static String figure(double value) {
    return Double.isNaN(value) ? "-" : format(value < 100 ? "%.1f" : "%,.0f", value);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  private static String perSecond(double nanosEach) {
    return figure(1e9 / nanosEach);
  }

  private static String millis(double nanos) {
    return Double.isNaN(nanos) ? "-" : format("%.2f", nanos / 1e6);
  }

  private static String verdict(Standing standing) {
    if (Double.isNaN(standing.ratio())) {
      return "-";
    }
    return standing.ratio() >= standing.workload.target() ? "yes" : "NO";
  }

  /**
   * Pools, timers, task control and servers share few contenders, so each has a table of its own.
   */
  private static String grids(
      List<Standing> standings,
      Predicate<Contender> shown,
      BiFunction<Standing, Contender, String> cell) {
    return standings.stream()
        .collect(groupingBy(each -> each.workload.benchmarks(), LinkedHashMap::new, toList()))
        .values()
        .stream()
        .map(family -> grid(family, shown, cell))
        .collect(joining(System.lineSeparator()));
  }

  private static String grid(
      List<Standing> standings,
      Predicate<Contender> shown,
      BiFunction<Standing, Contender, String> cell) {
    List<Contender> columns =
        Arrays.stream(Contender.values())
            .filter(shown)
            .filter(contender -> standings.stream().anyMatch(each -> each.has(contender)))
            .toList();
    List<List<String>> rows = new ArrayList<>();
    rows.add(row("Workload", columns.stream().map(contender -> contender.label).toList()));
    for (Standing standing : standings) {
      List<String> cells = columns.stream().map(each -> cell.apply(standing, each)).toList();
      rows.add(row(standing.workload.name(), cells));
    }
    return render(rows);
  }

  private static List<String> row(String first, List<String> rest) {
    List<String> row = new ArrayList<>(rest);
    row.add(0, first);
    return row;
  }

  private static String render(List<List<String>> rows) {
    List<String> pattern = new ArrayList<>();
    List<String> rule = new ArrayList<>();
    for (int i = 0; i < rows.getFirst().size(); i++) {
      int column = i;
      int width = rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
      pattern.add("%" + (column == 0 ? "-" : "") + width + "s");
      rule.add("-".repeat(width - 1) + (column == 0 ? "-" : ":"));
    }
    String line = "| " + String.join(" | ", pattern) + " |%n";
    List<List<String>> ruled = new ArrayList<>(rows);
    ruled.add(1, rule);
    StringBuilder table = new StringBuilder();
    ruled.forEach(row -> table.append(format(line, row.toArray())));
    return table.toString();
  }
}
