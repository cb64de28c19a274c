// The warnings above every page.
import { calls } from "./api.js";
import { h } from "./dom.js";
import { sentence } from "./format.js";
import { pauseButtons, wholeHub } from "./pausing.js";

const TROUBLE = {
  offline: "Disconnected from the hub. What you see may be out of date, and will catch up by itself.",
  polling:
    "Live updates are not getting through, perhaps held back by a proxy. This page checks every few seconds instead.",
};

const MEMORY = {
  filling: "At 80% the hub stops taking new work.",
  no_new_work: "The hub takes no new work. Work in hand goes on.",
  full: "The hub takes only renewals, results and decisions.",
};

// As in the hub's own messages, backticks mark a command.
const withCommands = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

/** @param {string} tone @param {string} text */
export const warning = (tone, text) => h("p.banner", { class: tone, role: "alert" }, withCommands(text));

const troubleBanner = (trouble) => trouble && warning(trouble, calls.loss || TROUBLE[trouble]);

/** @param {Memory | undefined} memory */
function memoryBanner(memory) {
  if (!memory?.limit_bytes || !MEMORY[memory.state]) return null;
  const share = Math.min(100, Math.floor((100 * memory.used_bytes) / memory.limit_bytes));
  const advice = "To make room, delete closed missions with `bureau prune`, or raise Redis's limit.";
  return warning(
    memory.state === "filling" ? "polling" : "offline",
    `Redis is ${share}% full. ${MEMORY[memory.state]} ${advice}`,
  );
}

const LIVE_WORK = "Live work goes on. Older missions, search, Audit and Insights wait for it.";

/** @param {HistoryState | undefined} database */
function databaseBanner(database) {
  if (!database?.problem) return null;
  return database.state === "behind"
    ? warning("polling", `Search, Audit and Insights are behind. ${sentence(database.problem)}`)
    : warning("offline lasting", `${sentence(database.problem)} ${LIVE_WORK}`);
}

/** @param {App} app */
const pauseBanner = (app) =>
  app.isPaused &&
  h(
    "div.banner.paused",
    h("p", { role: "alert" }, "The hub is paused. No agent can claim a mission or a review."),
    pauseButtons(app, wholeHub(app), { isNamed: true }),
  );

/** @param {App} app */
export const banners = (app) => [
  app.me.banner && h("p.banner", app.me.banner),
  troubleBanner(app.data.trouble),
  pauseBanner(app),
  memoryBanner(app.memory),
  databaseBanner(app.database),
];
