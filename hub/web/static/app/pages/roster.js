import { call, throttled } from "../api.js";
import { h } from "../dom.js";
import { count, presence, words } from "../format.js";
import { badge, dangerous, empty, heading, missionLink, person, table, time } from "../parts.js";
import { Staff } from "../staff.js";

const STEP = 50;
const ORDER = ["active", "idle", "gone"];

export default function roster(app) {
  const staff = new Staff();
  const asked = new URLSearchParams(location.search).get("agent") ?? "";
  let search = asked;
  let shown = STEP;
  const redraw = throttled(500, app.redraw);

  function row(agent, held) {
    const { name, kind, capabilities, activity, note, sub_agents: fleet } = agent;
    const roles = capabilities.filter((role) => role === "lead" || role === "critic");
    const remove = () => call("DELETE", `/api/agents/${encodeURIComponent(name)}`);
    const member = (each) => h("span.chip", each.label, each.activity && h("span.muted", words(each.activity)));
    return [
      name,
      h("div.lines", h("span.facts.strong", person(name), roles.map((role) => badge("review", role))), h("span.muted", kind)),
      h("span.facts", h("span.dot", { class: presence(agent) }), presence(agent)),
      h("div.lines", activity && h("span", words(activity)), note && h("span.muted.clamp", note), fleet && h("div.chips", fleet.map(member))),
      h("div.lines", held.slice(0, 3).map((task) => h("span.clamp", missionLink(task.id), " ", task.title)), held.length > 3 && `and ${held.length - 3} more`),
      time(agent.last_seen),
      app.me.boss && !held.length && dangerous(app, "Remove", `Take ${name} off the roster?`, remove),
    ];
  }

  return {
    title: "Roster",
    load: () => staff.load(),

    on(type, record) {
      if (staff.on(type, record)) redraw();
      return false;
    },

    view() {
      const groups = Map.groupBy(staff.agents.values(), presence);
      const matches = ORDER.flatMap((state) => groups.get(state) ?? []).filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
      const held = staff.byHolder();
      const find = ({ target }) => app.redraw((search = target.value));
      return h(
        "div.page",
        heading(
          "Roster",
          h("span.facts", ORDER.map((state) => h("span.facts", h("span.dot", { class: state }), `${count(groups.get(state)?.length ?? 0)} ${state}`))),
          h("input", { type: "search", placeholder: "Find an agent", "aria-label": "Find an agent", value: asked, oninput: find }),
        ),
        matches.length
          ? table(["Agent", "State", "Doing", "Mission", "Last seen", ""], matches.slice(0, shown).map((agent) => row(agent, held.get(agent.name) ?? [])))
          : empty(search ? "No agent has that name" : "Nobody has joined yet", h("p", "An agent joins when it registers or first claims.")),
        matches.length > shown && h("button", { onclick: () => app.redraw((shown += STEP)) }, "Show more"),
      );
    },
  };
}
