// Controls that choose among all the projects. Call each once for a page: it starts a query, and gives a function that
// draws the control.
import { get } from "./api.js";
import { isAbout } from "./data.js";
import { h } from "./dom.js";
import { draft } from "./drafts.js";
import { field, select } from "./widgets.js";

const SEARCHED_FROM = 12;
const PREFIX = "project ";

/** @param {App} app */
const allProjects = (app) => app.query(async () => (await get("/api/projects")).projects, { on: isAbout("project") });
const named = ({ id, label }) => (label.toLowerCase() === id ? label : `${label} (${id})`);

// A select named `project`, for one project or "Any project". `draftName` is the `data-draft` of its form.
/** @param {App} app @param {string} draftName */
export function oneProject(app, draftName) {
  const projects = allProjects(app);
  return () => {
    const options = [["", "Any project"], ...projects.value.map((project) => [project.id, named(project)])];
    // A chosen project that was renamed or deleted stays listed, or the choice would silently become "Any project".
    const chosen = draft(draftName)?.project;
    if (chosen && !options.some(([id]) => id === chosen)) options.push([chosen, `${chosen} (renamed or deleted)`]);
    return field("Project", select({ name: "project" }, options, ""));
  };
}

// What `someProjects` has chosen, from its form's values.
/** @param {Record<string, string>} values */
export function chosenProjects(values) {
  if (values.all_projects) return ["*"];
  return Object.keys(values).flatMap((name) => (name.startsWith(PREFIX) ? [name.slice(PREFIX.length)] : []));
}

/** @param {App} app @param {string} draftName */
export function someProjects(app, draftName) {
  const projects = allProjects(app);
  let search = "";
  const oninput = ({ target }) => {
    search = target.value.trim().toLowerCase();
    app.redraw();
  };
  /** @param {{id: string, label: string}} project */
  const choice = (project) =>
    h(
      "label.check",
      { key: project.id, class: !named(project).toLowerCase().includes(search) && "unmatched" },
      h("input", { type: "checkbox", name: PREFIX + project.id }),
      h("bdi", named(project)),
    );
  // A ticked project that was renamed or deleted stays listed, or it would silently be left out.
  const gone = () =>
    chosenProjects(
      Object.fromEntries(Object.entries(draft(draftName) ?? {}).filter(([name, on]) => on && name.startsWith(PREFIX))),
    )
      .filter((id) => !projects.value.some((project) => project.id === id))
      .map((id) => ({ id, label: "Renamed or deleted" }));
  const finder = { type: "search", placeholder: "Find a project", "aria-label": "Find a project", oninput };
  return () =>
    h(
      "fieldset.project-picker.whole",
      h("legend", "Projects that it sees"),
      h("label.check", h("input", { type: "checkbox", name: "all_projects" }), "All projects, and any later ones"),
      (projects.value.length >= SEARCHED_FROM || search) && h("input", finder),
      h("div.project-choices", [...gone(), ...projects.value].map(choice)),
    );
}
