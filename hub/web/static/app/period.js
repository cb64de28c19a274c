// Days as people pick them: "2026-03-09", in this device's time zone.

// The moment at which a day begins, or the one that is `later` days after it.
/** @param {string} day */
function startOf(day, later = 0) {
  const [year, month, date] = day.split("-").map(Number);
  return new Date(year, month - 1, date + later);
}

/** @param {Date} date */
export const dayOf = (date) =>
  [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, "0")).join("-");

export const [FIRST_DAY, LAST_DAY] = ["2000-01-01", "2999-12-31"];

// While a year is being typed, a date field gives years such as 0020.
/** @param {string | undefined} text @returns {text is string} */
export const isDay = (text) => !!text && text >= FIRST_DAY && text <= LAST_DAY && dayOf(startOf(text)) === text;

/** @param {string} day @param {number} days */
export const daysBefore = (day, days) => dayOf(startOf(day, -days));

// The API's `since` and `until` for a first and a last day. The API leaves `until` out, so it is the next midnight.
/** @param {{since?: string, until?: string}} days */
export const bounds = ({ since, until }) => ({
  since: isDay(since) ? startOf(since).toISOString() : undefined,
  until: isDay(until) ? startOf(until, 1).toISOString() : undefined,
});
