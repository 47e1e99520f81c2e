// The list of pools. It is one stop for Tab, and the arrow keys move within it.
import { byId, fromTemplate, matcherOf, setBadge, setText, syncChildren } from "./dom.js";
import { compact, statusOf, UNLIMITED } from "./format.js";

const list = byId("pools");
const filter = byId("pool-filter");
const links = () => [...list.querySelectorAll("a")];

let pools = [];
let chosenId;

export function showPools(newPools, newChosenId) {
  pools = newPools;
  chosenId = newChosenId;
  draw();
}

function draw() {
  const matches = matcherOf(filter);
  const shown = pools.filter((pool) => matches(pool.name) || matches(statusOf(pool).label));
  const tabStop = shown.find((pool) => pool.id === chosenId) ?? shown[0];
  syncChildren(list, shown, {
    key: (pool) => pool.id,
    create: () => fromTemplate("pool-row"),
    update: (row, pool) => drawLink(row.firstElementChild, pool, pool === tabStop),
  });
  setText(byId("census"), census(shown));
}

function census(shown) {
  const some = shown.length < pools.length ? `${shown.length} of ` : "";
  const saturated = shown.filter((pool) => statusOf(pool).tone === "bad").length;
  const noun = pools.length === 1 ? "pool" : "pools";
  return `${some}${pools.length} ${noun}${saturated > 0 ? `, ${saturated} saturated` : ""}`;
}

function drawLink(link, pool, isTabStop) {
  const status = statusOf(pool);
  const { busyThreads, queueSize, queueCapacity } = pool.stats;
  link.href = `#${pool.id}`;
  link.title = pool.name;
  link.tabIndex = isTabStop ? 0 : -1;
  link.dataset.tone = status.tone;
  link.setAttribute("aria-current", pool.id === chosenId);
  setText(link.querySelector(".name"), pool.name);
  setBadge(link.querySelector(".badge"), status);
  drawGauge(link.querySelector(".threads"), busyThreads, pool.maxThreads, "busy");
  drawGauge(link.querySelector(".queue"), queueSize, queueCapacity, "queued");
}

function drawGauge(gauge, used, most, word) {
  const bound = most === UNLIMITED ? "" : `/${compact(most)}`;
  setText(gauge.firstElementChild, `${compact(used)}${bound} ${word}`);
  gauge.style.setProperty("--full", `${Math.min(100, (100 * used) / Math.max(1, most))}%`);
}

function choose(link) {
  link?.focus();
  link?.click();
}

list.addEventListener("keydown", (event) => {
  const all = links();
  const at = all.indexOf(event.target);
  const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: all.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  choose(all[to]);
});
filter.addEventListener("input", draw);
filter.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  choose(links()[0]);
});
