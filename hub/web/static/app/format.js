import { now } from "./api.js";

const MINUTE = 60_000;
const UNITS = [["d", 1440 * MINUTE], ["h", 60 * MINUTE], ["min", MINUTE], ["s", 1000]];

export function span(ms) {
  const [name, size] = UNITS.find(([, size]) => ms >= size) ?? UNITS.at(-1);
  return `${Math.floor(Math.max(0, ms) / size)} ${name}`;
}

export const since = (ts) => now() - Date.parse(ts);
export const ago = (ts) => (since(ts) < MINUTE ? "just now" : `${span(since(ts))} ago`);
export const count = (number) => number.toLocaleString("en");
export const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
export const words = (name) => name.replaceAll("_", " ");
export const isClosed = (task) => ["done", "failed", "discarded"].includes(task.status);
export const reservedFor = (task) => (task.reservation_lapsed ? undefined : task.reserved_for);
export const agentName = (name) => (/boss|human/i.test(name.normalize("NFKC")) ? `${name} (agent)` : name);
