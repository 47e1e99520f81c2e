package dev.bobbin.benchmarks;

import java.util.List;

/** The ratios to the best peer as an SVG bar chart. */
final class Chart {
  private static final int WIDTH = 820;
  private static final int LEFT = 210;
  private static final int TOP = 56;
  private static final int LONGEST_BAR = 420;
  private static final int ROW = 24;

  private static final String FRAME =
      """
      <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d"
           role="img" font-family="sans-serif" font-size="13" fill="#1f2328">
      <title>Bobbin's speed as a multiple of the best other pool's</title>
      <rect width="%1$d" height="%2$d" rx="6" fill="#ffffff"/>
      <text x="16" y="24" font-size="15" font-weight="bold">Speed as a multiple of the best other pool's</text>
      <text x="16" y="43" fill="#59636e">%3$s. Blue: the pool's own cost. Grey: guards. Dashed: 1x.</text>
      %4$s<path d="M%5$.1f %6$d V%7$d" stroke="#1f2328" stroke-dasharray="3 3"/>
      </svg>
      """;

  private static final String BAR =
      """
      <text x="%d" y="%d" text-anchor="end">%s</text>
      <rect x="%d" y="%d" width="%.1f" height="16" fill="%s"/>
      <text x="%.1f" y="%d"><tspan font-weight="bold">%s</tspan> %s</text>
      """;

  private Chart() {}

  static String draw(List<Standing> standings, String machine) {
    List<Standing> ranked = standings.stream().filter(each -> each.ratio() > 0).toList();
    double unit = LONGEST_BAR / ranked.stream().mapToDouble(Standing::ratio).reduce(1, Math::max);
    StringBuilder bars = new StringBuilder();
    int top = TOP;
    for (Standing standing : ranked) {
      double length = standing.ratio() * unit;
      bars.append(
          Tables.format(
              BAR,
              LEFT - 8,
              top + 13,
              standing.workload.name(),
              LEFT,
              top,
              length,
              standing.workload.target() >= 1 ? "#2f6fdb" : "#9aa4b2",
              LEFT + Math.max(length, unit) + 6,
              top + 13,
              Tables.ratio(standing.ratio()),
              standing.bestPeer().orElseThrow().label));
      top += ROW;
    }
    return Tables.format(FRAME, WIDTH, top + 8, machine, bars, LEFT + unit, TOP - 4, top - 4);
  }
}
