import { call, get, throttled } from "../api.js";
import { h } from "../dom.js";
import { finish } from "../drafts.js";
import { count, isClosed } from "../format.js";
import { action, badge, dangerous, drawer, field, heading, missionLink, table } from "../parts.js";

const proposedLabel = (task) => task.title.replace(/^propose project:\s*/i, "");

const STEP = 200;

// A proposal's brief has lines such as `id: shop`, `- **Entity**: acme` or `repo = <https://…>`.
function proposed(task) {
  const line = (name) => task.body.match(new RegExp(`^[\\s>*_-]*(?:proposed )?${name}[*_\\s]*[:=][*_\\s\`<]*([^\\s\`>*]+)`, "im"))?.[1];
  const given = (value) => (/^(none|n\/a|-)$/i.test(value) || value?.endsWith(":") ? undefined : value);
  return { label: proposedLabel(task) || task.title, id: given(line("id")), entity: given(line("entity")), repo: given(line("repo")) };
}

function form(project, onsubmit, ...buttons) {
  const input = (name, more) => h("input", { name, value: project[name], autocomplete: "off", ...more });
  return h(
    "form.panel.fields",
    { onsubmit, key: `form ${project.id}` },
    field("Label", input("label", { required: true })),
    field("Id", input("id", { placeholder: "From the label" })),
    field("Capacity", input("capacity", { type: "number", min: 1, max: 10000, value: project.capacity ?? 1, required: true })),
    field("Entity", input("entity", { placeholder: "Optional" })),
    field("Repo", input("repo", { type: "url", placeholder: "https://…" }), "double"),
    h("label.check.whole", h("input", { type: "checkbox", name: "require_review", checked: project.require_review }), "Every mission must be reviewed before it is done"),
    h("div.buttons.whole", buttons),
  );
}

export default function projects(app) {
  const proposalId = new URLSearchParams(location.search).get("proposal");
  let list, more, editing, proposal;
  let limit = STEP;

  async function read() {
    ({ projects: list, next_cursor: more } = await get("/api/projects", { limit }));
    app.redraw();
  }
  const refresh = throttled(1000, read);

  const create = action(app, async (values, target) => {
    const { project, old_notes: old } = await call("POST", "/api/projects", { ...values, require_review: !!values.require_review });
    app.tell(`Created ${project.id}.${old ? ` The notes of the deleted project with that id are now in ${old}` : ""}`);
    finish(target);
    if (proposal && !isClosed(proposal)) {
      const change = { agent: "human", status: "done", if_revision: proposal.revision, note: `created the project ${project.id}` };
      await call("PATCH", `/api/tasks/${proposal.id}`, change).catch((refusal) => {
        const why = refusal.code === "stale_revision" ? "it changed while you were reading" : refusal.message;
        app.tell(`Created ${project.id}, but did not close ${proposal.id}: ${why}`, "bad");
      });
    }
    if (proposal) app.go("/projects");
  });

  const save = action(app, async ({ id, ...values }) => {
    await call("PATCH", `/api/projects/${editing.id}`, { ...values, require_review: !!values.require_review });
    if (id.trim() && id.trim() !== editing.id) await call("POST", "/api/projects/rename", { from: editing.id, to: id });
    editing = null;
  });

  function row(project) {
    const { id, label, capacity, slots_used: used, entity, repo } = project;
    const edit = () => {
      editing = project;
      scrollTo(0, 0);
    };
    return [
      id,
      h("div.lines", h("span.facts.strong", h("a", { href: `/board?project=${id}`, dir: "auto" }, label), project.require_review && badge("review", "review required")), h("span.muted", id)),
      h("span.progress", h("progress", { value: used, max: capacity, "aria-label": "Slots in use" }), `${count(used)} of ${count(capacity)}`),
      `${count(project.open)} open, ${count(project.tasks)} in all`,
      entity,
      repo && h("span.clamp", repo.replace(/^https:\/\/([^/]*@)?/, "")),
      app.me.boss && h("button.quiet", { onclick: action(app, edit), "aria-label": `Edit ${label}` }, "Edit"),
    ];
  }

  function editor() {
    const remove = async () => {
      await call("DELETE", `/api/projects/${editing.id}`);
      editing = null;
    };
    const cancel = h("button", { type: "button", onclick: action(app, () => (editing = null)) }, "Cancel");
    return form(editing, save, editing.id !== "general" && dangerous(app, "Delete", `Delete ${editing.id}?`, remove), cancel, h("button.primary", "Save"));
  }

  return {
    title: "Projects",

    async load() {
      if (proposalId && app.me.boss) proposal = (await get(`/api/tasks/${encodeURIComponent(proposalId)}`, { tail: 1 })).task;
      await read();
    },

    on(type) {
      if (/^(task|project)\./.test(type)) refresh();
      return false;
    },

    view: () =>
      h(
        "div.page",
        heading("Projects"),
        proposal && h("p.muted", "Proposed in ", missionLink(proposal.id), ", which creating the project closes."),
        app.me.boss && drawer("New project", form(proposal ? proposed(proposal) : {}, create, h("button.primary", "Create project")), !!proposal),
        editing && editor(),
        table(["Project", "Slots in use", "Missions", "Entity", "Repo", ""], list.map(row)),
        more && h("button", { onclick: action(app, () => read((limit += STEP))) }, "Show more"),
      ),
  };
}
