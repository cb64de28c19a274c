import { call, get, throttled, withQuery } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { action, heading, select } from "../parts.js";
import { tile } from "../tile.js";

// On a phone the columns stand one under another.
const STEP = innerWidth < 760 ? 6 : 25;
const COLUMNS = [
  ["Queued", "queued"],
  ["In progress", "in_progress", "claimed"],
  ["Blocked", "blocked"],
  ["Review", "review"],
  ["Done", "done"],
  ["Failed", "failed"],
  ["Discarded", "discarded"],
];

export default function board(app) {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  const { project } = query;
  const columns = COLUMNS.slice(0, query.discarded ? undefined : -1).map(([label, ...statuses]) => ({ label, statuses, limit: STEP, tasks: [] }));
  const goalsToRead = new Set();
  let ownCounts;

  async function read(column) {
    const filter = { status: column.statuses.join(), project, order: "newest", summary: 1, limit: column.limit };
    column.tasks = (await get("/api/tasks", filter)).tasks;
  }

  const isOfItsForerunner = (task) => task.project_deleted && app.projects.some(({ id }) => id === project);

  function place(task) {
    for (const column of columns) {
      const others = column.tasks.filter(({ id }) => id !== task.id);
      const belongs = column.statuses.includes(task.status) && (!project || (task.project === project && !isOfItsForerunner(task)));
      const stays = belongs && others.length < column.tasks.length;
      if (stays) column.tasks = column.tasks.map((each) => (each.id === task.id ? task : each));
      else column.tasks = belongs ? [task, ...others].slice(0, column.limit) : others;
    }
  }

  const catchUp = throttled(1000, async () => {
    const goals = [...goalsToRead].filter((id) => columns.some(({ tasks }) => tasks.some((task) => task.id === id)));
    goalsToRead.clear();
    for (const { task } of await Promise.all(goals.map((id) => get(`/api/tasks/${id}`, { tail: 1 })))) place(task);
    if (project) ownCounts = (await get("/api/tasks/counts", { project })).counts;
    app.redraw();
  });

  const add = action(app, async (values, form) => {
    const { task } = await call("POST", "/api/tasks", { ...values, gate: values.review && "boss", review: undefined });
    form.elements.title.value = "";
    app.tell(`Filed ${task.id}.`);
  });

  function view(column) {
    const counts = project ? ownCounts : app.counts?.counts;
    const total = counts ? column.statuses.reduce((sum, status) => sum + counts[status], 0) : 0;
    const more = action(app, () => read(Object.assign(column, { limit: column.tasks.length + STEP })));
    return h(
      "section.column",
      { "aria-label": column.label, class: !column.tasks.length && "bare" },
      h("h2", h("span.dot", { class: column.statuses[0] }), column.label, h("span.muted", count(total))),
      column.tasks.map(tile),
      total > column.tasks.length && h("button.quiet", { key: "more", onclick: more }, "Show more"),
    );
  }

  return {
    title: "Board",

    async load() {
      await Promise.all(columns.map(read));
      catchUp();
    },

    on(type, record) {
      if (record.from && type === "project.renamed") {
        if (record.from === project) app.go(withQuery("/board", { ...query, project: record.id }));
        for (const task of columns.flatMap(({ tasks }) => tasks)) if (task.project === record.from) task.project = record.id;
        return true;
      }
      if (!type.startsWith("task.")) return false;
      place(record);
      if (record.parent) goalsToRead.add(record.parent);
      catchUp();
      return true;
    },

    view() {
      const projects = app.projects.map(({ id, label }) => [id, label]);
      const narrow = (change) => app.go(withQuery("/board", { ...query, ...change }));
      const priorities = [1, 2, 3, 4, 5].map((number) => [number, `P${number}`]);
      return h(
        "div.page.wide",
        heading(
          "Board",
          h("label.check", h("input", { type: "checkbox", checked: !!query.discarded, onchange: ({ target }) => narrow({ discarded: target.checked ? 1 : null }) }), "Discarded"),
          select({ "aria-label": "Show project", onchange: ({ target }) => narrow({ project: target.value }) }, [["", "All projects"], ...projects], project ?? ""),
        ),
        h(
          "form.quick",
          { onsubmit: add },
          h("input.grow", { name: "title", placeholder: "File a mission…", "aria-label": "New mission", required: true, maxlength: 500, autocomplete: "off" }),
          select({ name: "project", "aria-label": "Project" }, projects, project ?? "general"),
          select({ name: "priority", "aria-label": "Priority" }, priorities, 3),
          h("label.check", h("input", { type: "checkbox", name: "review" }), "Needs review"),
          h("button.primary", "Add"),
        ),
        h("div.columns", columns.map(view)),
      );
    },
  };
}
