// A field follows the pool until someone edits it, and again once it is applied or after Escape.
import { change, explain, Refusal } from "./api.js";
import { byId, setBadge, setText } from "./dom.js";
import { limit } from "./format.js";

const sizeForm = byId("size");
const capacityForm = byId("capacity");
const pauseButton = byId("pause");
const { min, max } = sizeForm.elements;
const { capacity } = capacityForm.elements;

let pool;
let onChange;

export function showControls(summary, afterChange) {
  const isAnother = summary.id !== pool?.id;
  pool = summary;
  onChange = afterChange;
  if (isAnother) {
    revert([min, max, capacity]);
    say("", "quiet");
  }
  for (const field of [min, max, capacity]) {
    if (!field.classList.contains("edited")) fill(field);
  }
  for (const element of capacityForm.elements) element.disabled = !pool.ownQueue;
  pauseButton.disabled = !pool.ownQueue || pool.shutDown;
  byId("users-queue").hidden = pool.ownQueue;
  setText(pauseButton, pool.paused ? "Resume" : "Pause");
}

function fill(field) {
  const values = { min: pool.minThreads, max: pool.maxThreads, capacity: pool.stats.queueCapacity };
  const value = limit(values[field.name]);
  // Even the same value would undo a selection in some browsers.
  if (field.value !== value) field.value = value;
}

function revert(fields) {
  for (const field of fields) {
    field.classList.remove("edited");
    fill(field);
  }
}

const say = (label, tone) => setBadge(byId("outcome"), { label, tone });

async function apply(control, fields, describe) {
  const { id } = pool;
  const sent = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  say("", "quiet");
  try {
    const changed = await change(`pools/${id}/${control}`, sent);
    if (pool.id !== id) return;
    pool = changed;
    revert(fields.filter((field) => field.value === sent[field.name]));
    showControls(changed, onChange);
    say(describe(), "good");
    onChange();
  } catch (error) {
    // Without an answer, there is no telling whether the change was made.
    const prefix = error instanceof Refusal ? "Not changed. " : "";
    if (pool.id === id) say(prefix + explain(error), "bad");
  }
}

function wire(form, fields, describe) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    apply(form.id, fields, describe);
  });
  form.addEventListener("input", (event) => event.target.classList.add("edited"));
  form.addEventListener("keydown", (event) => {
    if (event.key === "Escape") revert(fields);
  });
}

wire(sizeForm, [min, max], () => `Threads: ${pool.minThreads} to ${limit(pool.maxThreads)}.`);
wire(capacityForm, [capacity], () => `Capacity: ${limit(pool.stats.queueCapacity)}.`);
pauseButton.addEventListener("click", () =>
  apply(pool.paused ? "resume" : "pause", [], () => (pool.paused ? "Paused." : "Resumed.")),
);
