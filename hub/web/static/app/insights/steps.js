// The hours, days or weeks into which a period is cut.
import { now } from "../api.js";

const HOUR_MS = 3_600_000;
const LENGTHS = { hour: HOUR_MS, day: 24 * HOUR_MS, week: 7 * 24 * HOUR_MS };

const yearOf = (ms) => new Date(ms).getFullYear();

// The hub cuts days at one offset from UTC. If the clocks changed during the period, its first midnight is an hour off
// that, and can leave a step that is only that hour. It is added to the next one.
/** @param {Insights} insights */
function withoutSliver({ since, step, by_time: steps }) {
  const [first, second, ...rest] = steps;
  if (step === "hour" || !second || Date.parse(second.ts) - Date.parse(since) > HOUR_MS) return steps;
  const sums = Object.entries(second).map(([name, value]) => [name, name === "ts" ? value : value + first[name]]);
  return [/** @type {typeof second} */ (Object.fromEntries(sums)), ...rest];
}

// Each step's figures, with a `label` that names it and a `short` one for an axis.
/** @param {Insights} insights @returns {Step[]} */
export function stepsOf(insights) {
  const { step, since, until } = insights;
  const hasOtherYears = [Date.parse(since), Date.parse(until) - 1].some((ms) => yearOf(ms) !== yearOf(now()));
  const isLong = Date.parse(until) - Date.parse(since) > 180 * LENGTHS.day;
  /** @type {Intl.DateTimeFormatOptions} */
  const parts = { month: "short", day: "numeric", ...(step === "hour" && { hour: "numeric", minute: "2-digit" }) };
  const short = new Intl.DateTimeFormat([], { ...parts, year: isLong ? "numeric" : undefined });
  const long = new Intl.DateTimeFormat([], { ...parts, weekday: "short", year: hasOtherYears ? "numeric" : undefined });
  return withoutSliver(insights).map((figures) => {
    // Noon is on the right day on either side of a change of the clocks.
    const date = Date.parse(figures.ts) + (step === "hour" ? 0 : LENGTHS.day / 2);
    return { ...figures, short: short.format(date), label: `${step === "week" ? "Week of " : ""}${long.format(date)}` };
  });
}
