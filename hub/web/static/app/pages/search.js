// The missions and the brain's notes that match `q`. With no `q`, the missions that the filters leave.
import { get } from "../api.js";
import { passage, searchBrain, WHEN_NOTES_CHANGE } from "../brain/search.js";
import { isAbout } from "../data.js";
import { h } from "../dom.js";
import { Filters } from "../filters.js";
import { CLOSED, count, counted, OPEN } from "../format.js";
import { fromHistory } from "../history.js";
import { marked } from "../marked.js";
import { bounds } from "../period.js";
import { badge, empty, filed, heading, missionLink, person, showMore } from "../widgets.js";

const MISSIONS = 20;
const PASSAGES = 8;
const MOST_PASSAGES = 100;
const STATUSES = [
  ["", "Any status"],
  [OPEN.join(), "Open"],
  [CLOSED.join(), "Closed"],
  ["done", "Done"],
  ["failed", "Failed"],
  ["discarded", "Discarded"],
];

/** @param {Mission} task @param {string} q */
const hit = (task, q) =>
  h(
    "li",
    { key: task.id },
    h("h3", missionLink(task.id, h("bdi", marked(task.title, q)))),
    task.snippet && task.snippet !== task.title && h("p.clamp", { dir: "auto" }, marked(task.snippet, q)),
    h(
      "p.facts",
      badge(task.status),
      h("span", task.id),
      h("span", task.project),
      task.assignee && person(task.assignee),
      filed(task),
    ),
  );

/** @param {App} app */
export default function search(app) {
  const filters = new Filters(app);
  const q = filters.values.q?.trim() ?? "";
  // A live mission can be opened by its id even when there is no database to search.
  const id = /^t-[1-9]\d*$/.exec(q.toLowerCase())?.[0];
  const filers = filters.people("created_by", "Filed by", "Anyone");

  function readMissions() {
    const { project, status, created_by } = filters.values;
    const asked = { ...(q ? { q } : { order: "newest" }), project, status, created_by, ...bounds(filters.values) };
    return get("/api/tasks", { ...asked, summary: 1, limit: app.remembered.rows ?? MISSIONS });
  }
  const missions = filters.query(readMissions, { on: isAbout("task", "project"), pause: 3000, lags: true });

  const passages = () => app.remembered.passages ?? PASSAGES;
  // One more than is shown tells whether there are more.
  const readNotes = () => searchBrain(q, Math.min(passages() + 1, MOST_PASSAGES), filters.values.project);
  const notes = q ? filters.query(readNotes, WHEN_NOTES_CHANGE) : null;

  /** @param {MissionList} list */
  function missionList({ tasks, next_cursor: more }) {
    if (!tasks.length) return empty("No mission matches", q && h("p", "Titles, briefs and notes were searched."));
    return [
      h(
        "ol.hits",
        tasks.map((task) => hit(task, q)),
      ),
      more && showMore(app, missions(), "rows", tasks.length + MISSIONS),
    ];
  }

  /** @param {Query<Replies["GET /api/knowledge/search"] | undefined>} query */
  function noteList(query) {
    if (query.error) return h("p.notice", query.error.message);
    if (!query.value) return h("p.muted.loading", "Loading…");
    const { results } = query.value;
    if (!results.length) return empty("No note matches");
    return [
      h(
        "ol.hits",
        results.slice(0, passages()).map((each) => passage(each, q)),
      ),
      results.length > passages() && showMore(app, query, "passages", passages() + PASSAGES),
    ];
  }

  function tally() {
    const [list, results] = [missions().value, notes?.().value?.results];
    const some = (number, noun, hasMore) => (hasMore ? `${count(number)}+ ${noun}s` : counted(number, noun));
    const found = [
      list && some(list.tasks.length, "mission", list.next_cursor),
      results && some(Math.min(results.length, passages()), "passage", results.length > passages()),
    ].filter(Boolean);
    return h("span.muted", { "aria-live": "polite" }, found.length > 0 && `Found ${found.join(" and ")}`);
  }

  return {
    title: q ? `${q} · Search` : "Search",

    view: () =>
      h(
        "div.page",
        heading(q ? ["Search for “", h("bdi", q), "”"] : "Search", tally()),
        filters.view(
          [filters.project(), filters.choice("status", "Status", STATUSES), filers(), filters.days("Filed from")],
          ["q"],
        ),
        h(
          "div.found",
          h(
            "section",
            { "aria-label": "Missions" },
            h("h2", "Missions", notes && h("a.to-notes", { href: "#notes" }, "Skip to the brain's notes")),
            missions().error && id && h("p", missionLink(id, `Go to ${id}`)),
            !filters.areDaysReversed && fromHistory(missions(), "Searching missions", missionList),
          ),
          notes &&
            h("section", { id: "notes", "aria-label": "Notes" }, h("h2", "Notes in the brain"), noteList(notes())),
        ),
      ),
  };
}
