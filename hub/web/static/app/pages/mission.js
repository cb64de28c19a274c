import { call, get, throttled } from "../api.js";
import { h } from "../dom.js";
import { count, isClosed, reservedFor, since, span, words } from "../format.js";
import { markdown } from "../markdown.js";
import { action, badge, dangerous, field, missionLink, person, select, time } from "../parts.js";
import { changesAnImage, citesImages, evidence, items, reasonOf, round } from "../round.js";
import { progress, tile } from "../tile.js";

const CHILDREN = 30;

// One entry in a log line's `changes`.
function edit({ field: name, old, new: changed }) {
  const [before, after] = [old, changed].map((value) => [value ?? []].flat().join(", ") || "none");
  if (name !== "body") return h("p.edit", `${words(name)}: `, h("del", h("bdi", before)), " → ", h("ins", h("bdi", after)));
  return h("details.edit", h("summary", "The brief, before and after"), h("del.text", { dir: "auto" }, before), h("ins.text", { dir: "auto" }, after));
}

export default function mission(app, id) {
  let task, editing;
  let children = [];
  let tail = 1;
  const seen = new Map();

  async function read() {
    task = (await get(`/api/tasks/${id}`, { tail })).task;
    if (task.children) children = (await get("/api/tasks", { parent: task.id, summary: 1, order: "newest", limit: CHILDREN })).tasks;
    app.redraw();
  }
  const refresh = throttled(400, read);

  async function change(fields) {
    const shown = seen.get(task.id);
    const wasCurrent = shown && [shown.revision, shown.afterOwnEdit].includes(task.revision);
    const reply = await call("PATCH", `/api/tasks/${id}`, { agent: app.me.agent, ...fields }).finally(refresh);
    if (wasCurrent) shown.afterOwnEdit = reply.task.revision;
    await read();
    return reply;
  }
  const move = (fields) => change({ ...fields, if_revision: task.revision });
  const button = (label, work) => h("button", { type: "button", onclick: action(app, work) }, label);

  // Only what was changed in the form is sent, so an agent's edit to another field stands.
  const save = action(app, async (values) => {
    const typed = Object.entries(values).map(([name, value]) => [name, value.replaceAll("\r\n", "\n")]);
    const before = { ...editing, ...(editing.project_deleted && { project: "" }) };
    const changed = typed.filter(([name, value]) => value !== String(before[name]));
    if (changed.length) await change(Object.fromEntries(changed));
    editing = null;
  });

  function editor() {
    const current = editing.project_deleted ? "" : editing.project;
    const projects = new Map([[current, current || `${editing.project} (deleted)`], ...app.projects.map((each) => [each.id, each.label])]);
    return h(
      "form.panel.fields",
      { onsubmit: save },
      field("Title", h("input", { name: "title", value: editing.title, required: true, maxlength: 500, mount: (input) => queueMicrotask(() => input.focus()) }), "whole"),
      field("Brief", h("textarea", { name: "body", rows: 8 }, editing.body), "whole"),
      field("Priority", h("input", { name: "priority", type: "number", min: -1000, max: 1000, value: editing.priority, required: true })),
      app.leads && field("Project", select({ name: "project" }, [...projects], current)),
      app.leads && field("Gate", select({ name: "gate" }, [["boss", "boss"], ["critic", "critic"]], editing.gate)),
      h("div.buttons.whole", button("Cancel", () => (editing = null)), h("button.primary", "Save")),
    );
  }

  function facts() {
    const fact = (label, ...value) => [h("dt", label), h("dd", value)];
    const links = (ids) => ids.map((other) => h("span", missionLink(other), task.waiting_on.includes(other) ? "" : " ✓"));
    const release = app.leads && h("button.quiet", { onclick: action(app, () => change({ release: true })) }, "Release");
    return h(
      "dl.properties",
      fact("Status", badge(task.status)),
      fact("Project", task.project_deleted ? `${task.project} (deleted)` : h("a", { href: `/board?project=${task.project}` }, task.project)),
      fact("Priority", task.priority),
      fact("Gate", task.gate, task.require_review && h("span.muted", "review required")),
      task.assignee && fact("Assignee", person(task.assignee)),
      task.lease_until && fact("Lease", `${span(-since(task.lease_until))} left`),
      task.expiries && fact("Expired", `${task.expiries} in a row`),
      reservedFor(task) && fact("Reserved for", person(task.reserved_for), release),
      task.depends_on && fact("Depends on", links(task.depends_on)),
      task.not_before && fact("Not before", new Date(task.not_before).toLocaleString()),
      task.parent && fact("Goal", missionLink(task.parent)),
      fact("Filed by", person(task.created_by)),
      fact("Filed", time(task.created_at)),
    );
  }

  function tools() {
    const debate = async () => app.go(`/boardroom?room=${(await call("POST", "/api/v1/rooms", { task_id: id })).room.id}`);
    const under = Object.entries(task.children ?? {}).reduce((sum, [status, number]) => sum + (isClosed({ status }) ? 0 : number), 0);
    const discardAll = async () => {
      const { discarded, kept_total: kept } = (await move({ status: "discarded", cascade: true })).cascade;
      app.tell(`Discarded ${task.id} and ${count(discarded)} under it.${kept ? ` ${count(kept)} could not be.` : ""}`);
    };
    const mayEdit = app.leads || !isClosed(task);
    return h(
      "div.tools",
      mayEdit && button("Edit", () => (editing = task)),
      !isClosed(task) && button("Debate", debate),
      app.leads && isClosed(task) && button("Reopen", () => move({ status: "queued" })),
      app.leads && !isClosed(task) && dangerous(app, "Discard", `Discard ${task.id}?`, () => move({ status: "discarded" })),
      app.leads && under > 0 && (!isClosed(task) || task.status === "discarded") &&
        dangerous(app, "Discard with its missions", `Discard ${task.id} and every open mission under it?`, discardAll),
    );
  }

  function log() {
    const line = ({ ts, by, note, activity, from, to, changes }, at) =>
      h(
        "li",
        { key: task.log_total - task.log.length + at },
        h("p.facts", person(by), time(ts), activity && h("span", words(activity)), to && h("span.move", badge(from), " → ", badge(to))),
        h("p.text", { dir: "auto" }, note),
        changes?.map(edit),
      );
    const earlier = task.log_total - task.log.length;
    const add = action(app, async (values, form) => {
      await change(values);
      form.reset();
    });
    return h(
      "section",
      h("h2", "Log"),
      earlier > 0 && button(`Show ${count(earlier)} earlier lines`, () => read((tail = null))),
      h("ol.timeline", task.log.map(line)),
      app.me.agent && h("form.quick", { onsubmit: add }, h("input.grow", { name: "note", placeholder: "Add a note…", "aria-label": "Note", required: true, autocomplete: "off" }), h("button", "Add note")),
    );
  }

  return {
    get title() {
      return task?.title ?? id;
    },
    load: read,

    on(type, record) {
      const isAboutIt = type.startsWith("task.") && [record.id, record.parent].includes(task.id);
      if (changesAnImage(type, record) && citesImages(task)) refresh();
      if (isAboutIt || type === "project.renamed" || (type === "agent.heartbeat" && task.lease_until && record.name === task.assignee)) refresh();
      return false;
    },

    view() {
      const isRound = !!reasonOf(task) || seen.get(task.id)?.typed;
      if (!isRound) seen.delete(task.id);
      return h(
        "div.page",
        h("header.top", h("p.facts", h("a", { href: "/board" }, "Board"), "›", h("span", task.id)), tools()),
        h("h1.title", { dir: "auto" }, task.title),
        h(
          "div.split.facts-first",
          h(
            "div.stack.roomy",
            editing && editor(),
            !editing && task.body.trim() && h("section", markdown(app, task.body)),
            isRound && h("section.panel", round(app, task, seen, refresh)),
            !isRound && task.items && h("section", h("h2", "Items"), items(app, task, false)),
            !isRound && task.artifacts.length > 0 && h("section", h("h2", "Artifacts"), evidence(task)),
            task.children && h("section", h("h2", "Its missions", progress(task)), h("div.tiles", children.map((child) => tile(child, true)))),
            log(),
          ),
          facts(),
        ),
      );
    },
  };
}
