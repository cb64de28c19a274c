// The office: every agent is a character, and every mission a note that travels.
import { get } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, words } from "../app/format.js";
import { heading } from "../app/parts.js";
import { Staff } from "../app/staff.js";
import { VERB_COLOURS } from "./people.js";
import { Scene, verbOf } from "./scene.js";

const PINNED = 40;
const DESKS = 240;
const WALLS = { whiteboard: ["queued"], door: ["review", "blocked"], shipped: ["done"] };

export default function office(app) {
  const staff = new Staff();
  // Newest first on each wall.
  const pinned = {};
  let scene;

  function agents() {
    const all = [...staff.agents.values()];
    if (all.length <= DESKS) return all;
    const present = all.filter(verbOf);
    return (present.length ? present : all).slice(0, DESKS);
  }

  function read() {
    const walls = Object.entries(pinned).flatMap(([place, tasks]) => tasks.map((task) => ({ ...task, place })));
    const desks = [...staff.held.values()].map((task) => ({ ...task, place: "desk" }));
    return { agents: agents(), missions: [...walls, ...desks], counts: app.counts?.counts };
  }

  return {
    title: "Office",
    close: () => scene?.close(),

    async load() {
      const wall = async ([place, statuses]) => {
        pinned[place] = (await get("/api/tasks", { status: statuses.join(), summary: 1, order: "newest", limit: PINNED })).tasks;
      };
      await Promise.all([staff.load(), ...Object.entries(WALLS).map(wall)]);
    },

    on(type, record) {
      if (!staff.on(type, record)) return false;
      for (const [place, statuses] of Object.entries(type.startsWith("task.") ? WALLS : {})) {
        const others = pinned[place].filter(({ id }) => id !== record.id);
        const task = { ...record, expired: type === "task.requeued" && record.by === "system" };
        pinned[place] = statuses.includes(record.status) ? [task, ...others].slice(0, PINNED) : others;
      }
      if (scene) scene.outdated = true;
      return type !== "agent.heartbeat";
    },

    view() {
      if (scene) scene.outdated = true;
      const total = staff.agents.size;
      const key = ([verb, colour]) => h("span.facts", h("span.dot", { style: { background: colour } }), words(verb));
      const size = total > DESKS ? `${count(agents().length)} of ${count(total)} agents` : `${count(total)} ${total === 1 ? "agent" : "agents"}`;
      return h(
        "div.page.wide",
        heading("Office", h("span.muted", total ? size : "Nobody has joined yet")),
        h("div.stage", { role: "group", "aria-label": "The office", mount: (stage) => (scene = new Scene(stage, read)) }),
        h("p.facts.legend", "A sub-agent's cap shows its verb:", Object.entries(VERB_COLOURS).filter(([verb]) => verb !== "waiting_permission").map(key)),
      );
    },
  };
}
