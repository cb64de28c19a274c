// What waits for the boss, longest first.
import { get, throttled } from "../api.js";
import { bars } from "../chart.js";
import { h } from "../dom.js";
import { count, since, span } from "../format.js";
import { markdown } from "../markdown.js";
import { badge, empty, heading, missionLink, person, reasonBadge } from "../parts.js";
import { changesAnImage, citesImages, round } from "../round.js";

const LISTED = 200;
const STEP = 10;

function welcome() {
  const curl = (path, body) => `curl ${location.origin}/api/${path} \\\n  -H "Authorization: Bearer $BUREAU_TOKEN" -d '${body}'`;
  const step = (title, ...rest) => h("li", h("strong", title), rest);
  return h(
    "section.panel.welcome",
    h("h2", "Connect a first agent"),
    h("p.muted", "Anything that speaks HTTP is an agent. Under ", h("code", "bureau up"), " the agents' token is in ", h("code", "bureau-data/token"), "."),
    h(
      "ol",
      step("Join the roster", h("pre", { tabindex: 0 }, curl("agents/register", '{"name": "ada"}'))),
      step("Give it work", h("p", "File a mission on ", h("a", { href: "/board" }, "the board"), ".")),
      step("Claim it", h("pre", { tabindex: 0 }, curl("tasks/claim", '{"agent": "ada"}'))),
    ),
  );
}

export default function needs(app) {
  let waiting = new Map();
  let hours, hasAgents, isCutShort;
  let shown = STEP;
  // Lists and events give summaries. A mission is read whole when it is shown, and again when it changes.
  const whole = new Map();
  const outdated = new Set();
  const seen = new Map();

  // Stranded work comes last: no agent is held up by it, and it often clears by itself.
  const isStranded = (task) => task.status === "queued" && !!task.needs_boss;
  const oldestFirst = () => [...waiting.values()].sort((a, b) => isStranded(a) - isStranded(b) || a.status_since.localeCompare(b.status_since));

  const forget = (id) => [waiting, whole, seen].forEach((known) => known.delete(id));

  async function readShown() {
    const ids = oldestFirst().slice(0, shown).map((task) => task.id);
    const read = async (id) => {
      outdated.delete(id);
      const { task } = await get(`/api/tasks/${id}`, { tail: 1 });
      if (waiting.has(id)) whole.set(id, task);
    };
    await Promise.all(ids.filter((id) => !whole.has(id) || outdated.has(id)).map(read));
    app.redraw();
  }

  async function list() {
    // Apart, so that a fleet's worth of stranded work cannot crowd the reviews and questions out.
    const read = (status) => get("/api/tasks", { status, needs_boss: 1, summary: 1, limit: LISTED });
    const lists = await Promise.all(["review", "blocked", "queued"].map(read));
    const typedIn = [...waiting].filter(([id]) => seen.get(id)?.typed);
    waiting = new Map([...typedIn, ...lists.flatMap(({ tasks }) => tasks.map((task) => [task.id, task]))]);
    isCutShort = lists.some((found) => found.next_cursor);
    for (const id of whole.keys()) outdated.add(id);
    await readShown();
  }

  const refresh = throttled(300, () => (isCutShort && waiting.size <= shown ? list() : readShown()));
  const chart = throttled(5000, async () => {
    if (!app.me.walled) hours = (await get("/api/history")).hours;
    app.redraw();
  });

  function reread(tasks) {
    for (const { id } of tasks) outdated.add(id);
    refresh();
  }

  function card(task) {
    return h(
      "article.panel.card",
      { key: task.id, "aria-label": task.title },
      h(
        "p.facts",
        task.needs_boss ? reasonBadge(task) : badge(task.status),
        h("span", task.id),
        h("span", task.project),
        task.assignee && person(task.assignee),
        h("time.end", { datetime: task.status_since }, `waiting ${span(since(task.status_since))}`),
      ),
      h("h2", { dir: "auto" }, missionLink(task.id, task.title)),
      task.body.trim() && h("details.brief", h("summary", "Brief"), markdown(app, task.body)),
      round(app, task, seen, () => reread([task])),
    );
  }

  function day() {
    const { counts } = app.counts;
    const figure = (label, value) => h("a.figure", { href: "/board" }, h("span.muted", label), h("strong", count(value)));
    return h(
      "aside.day",
      { "aria-label": "The last day" },
      hours && bars(hours, "done", "Finished in the last day", hours.reduce((sum, hour) => sum + hour.done, 0)),
      hours && bars(hours, "queued", "In the queue", counts.queued),
      h("div.figures", figure("At work", counts.claimed + counts.in_progress), figure("In review", counts.review), figure("Failed", counts.failed)),
    );
  }

  return {
    title: "Needs you",

    async load() {
      chart();
      [hasAgents] = await Promise.all([get("/api/agents", { limit: 1 }).then(({ agents }) => agents.length > 0), list()]);
    },

    on(type, task) {
      if (type === "agent.registered") return (hasAgents = true);
      if (changesAnImage(type, task)) reread([...whole.values()].filter(citesImages));
      if (!type.startsWith("task.")) return false;
      chart();
      if (task.needs_boss || seen.get(task.id)?.typed) {
        waiting.set(task.id, { ...task, ...(!task.needs_boss && { status_since: waiting.get(task.id)?.status_since ?? "" }) });
        outdated.add(task.id);
      } else if (waiting.has(task.id)) forget(task.id);
      else return false;
      refresh();
      return true;
    },

    view() {
      // One that has moved on stays only while something typed in it would be lost.
      for (const task of waiting.values()) if (!task.needs_boss && !seen.get(task.id)?.typed) forget(task.id);
      const isWorthShowing = (task) => task.needs_boss || seen.get(task.id)?.typed;
      const cards = oldestFirst().slice(0, shown).flatMap(({ id }) => whole.get(id) ?? []).filter(isWorthShowing);
      const more = () => {
        shown += STEP;
        refresh();
      };
      const nothing = hasAgents ? empty("Nothing needs you", h("p", "Reviews and questions appear here as they come.")) : welcome();
      return h(
        "div.page",
        heading(app.me.boss ? "Needs you" : "For the boss"),
        h(
          "div.split",
          h("div.stack", waiting.size ? cards.map(card) : nothing, waiting.size > shown && h("button", { key: "more", onclick: more }, "Show more")),
          app.counts && day(),
        ),
      );
    },
  };
}
