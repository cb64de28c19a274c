import { now } from "./api.js";

const MINUTE = 60_000;
/** @type {[string, number][]} */
const UNITS = [
  ["d", 1440 * MINUTE],
  ["h", 60 * MINUTE],
  ["min", MINUTE],
  ["s", 1000],
];

/** @param {number} ms */
export function span(ms) {
  const [name, size] = UNITS.find(([, size]) => ms >= size) ?? UNITS[UNITS.length - 1];
  return `${Math.floor(Math.max(0, ms) / size)} ${name}`;
}

/** @param {string} ts */
export const since = (ts) => now() - Date.parse(ts);
/** @param {string} ts */
export const ago = (ts) => (since(ts) < MINUTE ? "just now" : `${span(since(ts))} ago`);
/** @param {number} number */
export const count = (number) => number.toLocaleString("en");
/** @param {number} number @param {string} one */
export const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
/** @param {string} name */
export const words = (name) => name.replaceAll("_", " ");
/** @param {Mission} task */
export const isClosed = (task) => ["done", "failed", "discarded"].includes(task.status);
/** @param {Mission} task */
export const reservedFor = (task) => (task.reservation_lapsed ? undefined : task.reserved_for);
/** @param {string} name */
export const agentName = (name) => (/boss|human/i.test(name.normalize("NFKC")) ? `${name} (agent)` : name);
