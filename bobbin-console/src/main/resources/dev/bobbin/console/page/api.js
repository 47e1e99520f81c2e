// Paths are relative, so each carries the token that is in the page's own address.

const PATIENCE_MILLIS = 15000;

/** The console's own answer, as against a failure to reach it. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.gone = status === 410;
  }
}

export const read = (path) => ask(path, {});

// Under the page's "no-referrer", a browser may send a POST with the origin "null".
export const change = (path, form) =>
  ask(path, { method: "POST", body: JSON.stringify(form), referrerPolicy: "same-origin" });

export const explain = (error) =>
  error instanceof Refusal ? error.message : "The application does not answer.";

async function ask(path, options) {
  const response = await fetch(path, { ...options, signal: AbortSignal.timeout(PATIENCE_MILLIS) });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response.json();
}
