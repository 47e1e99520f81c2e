export const UNLIMITED = 2 ** 31 - 1;

const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });
const rough = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });
const UNITS = [["h", 3600e9], ["min", 60e9], ["s", 1e9], ["ms", 1e6], ["µs", 1e3]];

export const count = (number) => whole.format(number);

export const compact = (number) => short.format(number);

export const limit = (number) => (number === UNLIMITED ? "unlimited" : String(number));

export function duration(nanos) {
  const [unit, size] = UNITS.find(([, each]) => nanos >= each) ?? ["ns", 1];
  return `${rough.format(nanos / size)} ${unit}`;
}

/** The one word for a pool's state, and its colour. */
export function statusOf({ shutDown, paused, maxThreads, stats, latest }) {
  if (shutDown) return { label: "Stopping", tone: "quiet" };
  if (paused) return { label: "Paused", tone: "warn" };
  const full = stats.queueSize > 0 && stats.queueSize >= stats.queueCapacity;
  if (full || latest?.refused > 0 || latest?.dropped > 0) return { label: "Saturated", tone: "bad" };
  if (stats.queueSize > 0 && latest?.queued > 0) return { label: "Backlog", tone: "warn" };
  const allBusy = stats.busyThreads >= maxThreads && latest?.busy >= maxThreads;
  if (allBusy) return { label: "All busy", tone: "accent" };
  if (stats.busyThreads > 0 || latest?.completed > 0) return { label: "Working", tone: "good" };
  return { label: "Idle", tone: "quiet" };
}
