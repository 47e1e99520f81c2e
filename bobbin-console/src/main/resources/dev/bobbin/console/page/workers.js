// Rows stay in order of name whatever their state, so that none moves from under the pointer.
import { explain, read } from "./api.js";
import { byId, fromTemplate, matcherOf, setBadge, setText, syncChildren } from "./dom.js";
import { count } from "./format.js";

const PAGE_ROWS = 50;
const ALL = { label: "All", tone: "accent" };
const IDLE = { label: "Idle", tone: "quiet" };
const ENDED = { label: "Ended", tone: "quiet" };
const IN_A_TASK = {
  RUNNABLE: { label: "Runnable", tone: "good" },
  BLOCKED: { label: "Blocked", tone: "bad" },
  WAITING: { label: "Waiting", tone: "warn" },
  TIMED_WAITING: { label: "Timed waiting", tone: "warn" },
};

const table = byId("workers");
const filter = byId("worker-filter");
const more = byId("more-workers");

let poolId;
let workers = [];
let chosenState = ALL;
let mostRows = PAGE_ROWS;

const stateOf = (worker) => (worker.task === null ? IDLE : (IN_A_TASK[worker.state] ?? ENDED));
const inState = (state) => workers.filter((worker) => state === ALL || stateOf(worker) === state);
const isInUse = (row) => row.open || row.contains(document.activeElement);

export function showWorkers(newPoolId, newWorkers) {
  if (newPoolId !== poolId) {
    table.replaceChildren();
    filter.value = "";
    chosenState = ALL;
    mostRows = PAGE_ROWS;
  }
  poolId = newPoolId;
  workers = newWorkers;
  draw();
}

function draw() {
  drawStates();
  const matches = matcherOf(filter);
  const found = inState(chosenState).filter(({ name, task }) => matches(`${name} ${task ?? ""}`));
  const page = new Set(found.slice(0, mostRows));
  const inUse = new Set([...table.children].filter(isInUse).map((row) => row.dataset.key));
  const shown = workers.filter((worker) => page.has(worker) || inUse.has(worker.key));
  syncChildren(table, shown, {
    key: (worker) => worker.key,
    create: makeRow,
    update: drawRow,
    stays: isInUse,
  });
  markEnded(new Set(shown.map((worker) => worker.key)));
  more.hidden = found.length <= mostRows;
  const summary = `Showing ${count(shown.length)} of ${count(workers.length)}.`;
  setText(byId("workers-shown"), shown.length > 0 ? `${summary} Open a row for its stack.` : summary);
}

function drawStates() {
  syncChildren(byId("states"), [ALL, ...Object.values(IN_A_TASK), IDLE], {
    key: (state) => state.label,
    create(state) {
      const button = fromTemplate("state");
      setText(button.firstElementChild, state.label);
      button.addEventListener("click", () => {
        chosenState = state;
        draw();
      });
      return button;
    },
    update(button, state) {
      const total = inState(state).length;
      button.dataset.tone = total > 0 ? state.tone : "quiet";
      button.setAttribute("aria-pressed", state === chosenState);
      setText(button.lastElementChild, count(total));
    },
  });
}

function makeRow(worker) {
  const row = fromTemplate("worker-row");
  const take = () => takeStack(row, `pools/${poolId}/stacks/${worker.key}`);
  row.addEventListener("toggle", () => row.open && take());
  row.querySelector("button").addEventListener("click", take);
  return row;
}

function drawRow(row, worker) {
  setText(row.querySelector(".name"), worker.name);
  setBadge(row.querySelector(".badge"), stateOf(worker));
  setText(row.querySelector(".task"), worker.task ?? "");
}

function markEnded(liveKeys) {
  for (const row of table.children) {
    if (!liveKeys.has(row.dataset.key)) setBadge(row.querySelector(".badge"), ENDED);
  }
}

async function takeStack(row, path) {
  const note = row.querySelector(".note");
  try {
    setText(row.querySelector("pre"), (await read(path)).join("\n"));
    setText(note, `Stack at ${new Date().toLocaleTimeString()}`);
  } catch (error) {
    setText(note, explain(error));
  }
}

filter.addEventListener("input", draw);
more.addEventListener("click", () => {
  const firstNew = table.children.length;
  mostRows *= 4;
  draw();
  // The button may have gone, and the focus with it.
  table.children[firstNew]?.firstElementChild.focus();
});
