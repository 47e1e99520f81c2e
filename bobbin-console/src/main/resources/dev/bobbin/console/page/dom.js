export const byId = (id) => document.getElementById(id);

export const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

/** Leaves text that is the same alone, so that a selection in it lasts. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setBadge(element, { label, tone }) {
  setText(element, label);
  element.dataset.tone = tone;
}

/**
 * Gives the parent one child for each item. A child whose key is still there is never moved or
 * made again, so it keeps its focus; one that `stays` is kept even without an item.
 */
export function syncChildren(parent, items, { key, create, update, stays = () => false }) {
  const wanted = new Set(items.map(key));
  const children = new Map();
  for (const child of [...parent.children]) {
    if (wanted.has(child.dataset.key) || stays(child)) children.set(child.dataset.key, child);
    else child.remove();
  }
  let previous = null;
  for (const item of items) {
    let child = children.get(key(item));
    if (!child) {
      child = create(item);
      child.dataset.key = key(item);
      if (previous) previous.after(child);
      else parent.prepend(child);
    }
    update(child, item);
    previous = child;
  }
}

/** Returns a test for whether a text holds what is typed in the field, in any letter case. */
export function matcherOf(field) {
  const sought = field.value.trim().toLowerCase();
  return (text) => text.toLowerCase().includes(sought);
}
