import uPlot from "./uplot/uPlot.esm.js";
import { byId, fromTemplate, setText } from "./dom.js";
import { compact, count, UNLIMITED } from "./format.js";

const SHORTEST_SPAN_SECONDS = 60;

// For each chart, a filled line and a plain one: [field of a sample, label, colour].
const CHARTS = [
  ["Threads", ["busy", "Busy", "accent"], ["threads", "All", "quiet"]],
  ["Queue", ["queued", "Queued", "warn"], ["capacity", "Capacity", "quiet"]],
  ["Throughput per second", ["completed", "Completed", "good"], ["failed", "Failed", "bad"]],
  ["Refusals per second", ["refused", "Refused", "bad"], ["dropped", "Dropped", "quiet"]],
];

let charts;
let samples = [];

export function showCharts(history) {
  samples = history;
  // Not before, as a hidden chart has no width.
  charts ??= CHARTS.map(([title, ...lines]) => makeChart(title, lines));
  const now = samples.at(-1)?.seconds;
  const ages = samples.map((sample) => sample.seconds - now);
  for (const chart of charts) chart(ages);
}

/** Read at each drawing, so that it follows the theme. */
const colour = (name, opacity = "") => () =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() + opacity;

function age(seconds) {
  if (seconds === 0) return "now";
  return seconds % 60 === 0 ? `${-seconds / 60} min ago` : `${-seconds} s ago`;
}

const axis = (options) => ({
  stroke: colour("quiet"),
  font: "11px system-ui, sans-serif",
  grid: { stroke: colour("line"), width: 1 },
  ticks: { show: false },
  ...options,
});

function makeChart(title, lines) {
  const figure = byId("charts").appendChild(fromTemplate("chart"));
  const box = figure.querySelector(".plot");
  const size = () => ({ width: box.clientWidth, height: box.clientHeight });
  setText(figure.querySelector("h2"), title);
  const drawLegend = makeLegend(figure.querySelector("figcaption"), lines);
  const plot = new uPlot({ ...size(), ...optionsFor(lines, drawLegend) }, [[], [], []], box);
  new ResizeObserver(() => box.clientWidth > 0 && plot.setSize(size())).observe(box);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw());
  return (ages) => {
    plot.setData([ages, ...lines.map(([field]) => samples.map((each) => plotted(each[field])))]);
    drawLegend(plot);
  };
}

const plotted = (value) => (value === UNLIMITED ? null : value);

/** Returns what shows the figures under the pointer, or else the newest. */
function makeLegend(caption, lines) {
  const values = lines.map(([field, label, tone]) => {
    const entry = caption.appendChild(fromTemplate("series"));
    entry.dataset.tone = tone;
    setText(entry.firstElementChild, label);
    return [field, entry.lastElementChild];
  });
  return (plot) => {
    const sample = samples.at(plot.cursor.idx ?? -1);
    for (const [field, element] of values) {
      const value = sample?.[field];
      setText(element, value === UNLIMITED ? "unlimited" : sample ? count(value) : "–");
    }
  };
}

function optionsFor([[, , filled], [plainField, , plain]], drawLegend) {
  const points = { show: false };
  return {
    padding: [10, 14, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false } },
    hooks: { setCursor: [drawLegend] },
    scales: {
      x: { time: false, range: (_, oldest) => [Math.min(oldest ?? 0, -SHORTEST_SPAN_SECONDS), 0] },
      y: { range: (_, __, most) => [0, Math.max(1, most ?? 0) * 1.08] },
    },
    axes: [
      axis({ size: 26, space: 80, incrs: [15, 30, 60, 120, 300], values: (_, all) => all.map(age) }),
      axis({ size: 42, space: 22, incrs: wholeSteps(), values: (_, all) => all.map(compact) }),
    ],
    series: [
      {},
      { stroke: colour(filled), fill: colour(filled, "26"), width: 2, points },
      // A large capacity would flatten the queue, so it shows only once the queue nears it.
      { stroke: colour(plain), width: 1.5, dash: [5, 4], points, auto: plainField !== "capacity" },
    ],
  };
}

const wholeSteps = () =>
  Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
