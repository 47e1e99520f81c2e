// A pool's name, diagnosis, percentiles and totals.
import { byId, setBadge, setText } from "./dom.js";
import { count, duration, statusOf } from "./format.js";

export function showFigures({ summary, diagnosis, waits, runs }) {
  const status = statusOf(summary);
  setText(byId("name"), summary.name);
  setBadge(byId("status"), status);
  setBadge(byId("diagnosis"), { label: `${diagnosis}.`, tone: status.tone });
  showTimes(byId("waits"), waits);
  showTimes(byId("runs"), runs);
  for (const total of byId("totals").querySelectorAll("dd")) {
    setText(total, count(summary.stats[total.dataset.stat]));
  }
}

function showTimes(row, times) {
  [times.p50, times.p90, times.p99, times.max].forEach((nanos, column) =>
    setText(row.cells[column + 1], times.count > 0 ? duration(nanos) : "–"),
  );
}
