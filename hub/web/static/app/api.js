const ATTEMPTS = 4;
const RETRY_MS = 700;

export class Refusal extends Error {
  constructor(status, body) {
    super(body?.error ?? "The hub cannot be reached. Nothing is lost: try again.");
    Object.assign(this, { status, code: body?.code });
  }
}

// How far this device's clock is from the hub's.
let skew = 0;
export const now = () => Date.now() + skew;

export function withQuery(path, fields = {}) {
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

// Retries under one Idempotency-Key while the hub is away, so a write happens once.
export async function call(method, path, body) {
  const headers = { "idempotency-key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => null);
    const reply = await response?.json().catch(() => null);
    if (response?.ok && reply) {
      const difference = Date.parse(response.headers.get("date")) - Date.now();
      skew = Math.abs(difference) > 5000 ? difference : 0;
      return reply;
    }
    if ((reply && response.status < 501) || attempt === ATTEMPTS) throw new Refusal(response?.status, reply);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export const get = (path, query) => call("GET", withQuery(path, query));

// Runs `work` at once, and then at most once in each interval for as long as it is asked for.
export function throttled(interval, work) {
  let resting = false;
  let asked = false;
  return async function ask() {
    asked = resting;
    if (resting) return;
    resting = true;
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    } finally {
      setTimeout(() => {
        resting = false;
        if (asked) ask();
      }, interval);
    }
  };
}
