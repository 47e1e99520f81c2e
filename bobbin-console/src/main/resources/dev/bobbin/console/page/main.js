import { explain, read, Refusal } from "./api.js";
import { showCharts } from "./charts.js";
import { showControls } from "./controls.js";
import { byId, setText } from "./dom.js";
import { showFigures } from "./figures.js";
import { showPools } from "./pools.js";
import { showWorkers } from "./workers.js";

const PERIOD_MILLIS = 1000;

let timer;
let lastRound = 0;

/** Only the newest round may draw or go on, and a hidden page asks for nothing. */
async function refresh() {
  clearTimeout(timer);
  const round = ++lastRound;
  if (document.hidden) return;
  const view = await load().catch((error) => ({ trouble: `${explain(error)} Trying again…` }));
  if (round !== lastRound) return;
  timer = setTimeout(refresh, PERIOD_MILLIS);
  setText(byId("trouble"), view.trouble ?? "");
  document.body.classList.toggle("stale", Boolean(view.trouble));
  if (!view.trouble) show(view);
}

async function load() {
  const pools = await read("pools");
  // Once chosen, a pool stays chosen: the controls must not slip to another when it ends.
  if (!chosenId() && pools.length > 0) history.replaceState(null, "", `#${pools[0].id}`);
  const id = chosenId();
  const detail = pools.some((pool) => pool.id === id) ? await readDetail(id) : null;
  // The same figures in the list as beside it.
  return { pools: pools.map((pool) => (detail && pool.id === id ? detail.summary : pool)), detail };
}

const chosenId = () => location.hash.slice(1);

async function readDetail(id) {
  try {
    return await read(`pools/${id}`);
  } catch (error) {
    if (error instanceof Refusal && error.gone) return null;
    throw error;
  }
}

function show({ pools, detail }) {
  showPools(pools, chosenId());
  byId("pool").hidden = !detail;
  byId("no-pool").hidden = Boolean(detail);
  document.title = detail ? `${detail.summary.name} · Bobbin console` : "Bobbin console";
  if (detail) {
    showFigures(detail);
    showControls(detail.summary, refresh);
    showCharts(detail.history);
    showWorkers(detail.summary.id, detail.workers);
  } else {
    setText(byId("no-pool"), chosenId() ? "This pool has ended." : "There is no pool yet.");
  }
}

addEventListener("hashchange", refresh);
document.addEventListener("visibilitychange", refresh);
refresh();
