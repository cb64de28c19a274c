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

// More exact than `span`, for times that are compared: "1 h 59 min".
/** @param {number} ms */
export function duration(ms) {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))} s`;
  const rounded = Math.round(ms / 1000) * 1000;
  const at = UNITS.findIndex(([, size]) => rounded >= size);
  const rest = rounded % UNITS[at][1];
  return rest >= (UNITS[at + 1]?.[1] ?? Infinity) ? `${span(rounded)} ${span(rest)}` : span(rounded);
}

const THIS_YEAR = new Intl.DateTimeFormat([], { month: "short", day: "numeric" });
const ANY_YEAR = new Intl.DateTimeFormat([], { dateStyle: "medium" });

/** @param {string} ts */
export function date(ts) {
  const day = new Date(ts);
  return (day.getFullYear() === new Date(now()).getFullYear() ? THIS_YEAR : ANY_YEAR).format(day);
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
// The hub's messages come with or without a capital and a full stop.
/** @param {string} text */
export const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/\.?$/, ".");
export const OPEN = ["queued", "claimed", "in_progress", "blocked", "review"];
export const CLOSED = ["done", "failed", "discarded"];
/** @param {Mission} task */
export const isClosed = (task) => CLOSED.includes(task.status);
/** @param {Mission} task */
export const reservedFor = (task) => (task.reservation_lapsed ? undefined : task.reserved_for);
/** @param {string} name */
export const agentName = (name) => (/boss|human/i.test(name.normalize("NFKC")) ? `${name} (agent)` : name);
