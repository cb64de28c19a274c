// Works out, from the hub's lists, what each agent is doing and where each mission's note belongs.
import { reservedFor } from "../app/format.js";
import { doing } from "../app/staff.js";

// Work that waits for a critic stays on the desk of the agent that did it.
const PLACES = { door: "door", held: "desk", critic: "desk", whiteboard: "whiteboard", shipped: "shipped" };

/** @param {Mission} task */
export const ownerOf = (task) => task.assignee ?? reservedFor(task);

/** @param {Record<string, Mission[]>} lists @returns {StickyNote[]} */
function notesOf(lists) {
  const notes = new Map();
  for (const [list, place] of Object.entries(PLACES)) {
    for (const task of lists[list]) {
      // The lists are read at different moments, so a mission that has just moved can be in two.
      if (notes.get(task.id)?.task.revision >= task.revision) continue;
      notes.set(task.id, { task, place, kind: list, hasExpired: list === "whiteboard" && !!task.expiries });
    }
  }
  return [...notes.values()];
}

// Gives a person for each agent, and a note for each mission in the lists.
/** @param {Agent[]} agents @param {Record<string, Mission[]>} lists */
export function survey(agents, lists) {
  const notes = notesOf(lists);
  const byOwner = Map.groupBy(notes, ({ task }) => ownerOf(task));
  /** @param {Agent} agent */
  const person = (agent) => {
    const own = byOwner.get(agent.name) ?? [];
    return {
      agent,
      verb: doing(
        agent,
        own.some(({ kind }) => kind === "held"),
      ),
      waiting: own.filter(({ place }) => place === "door").map(({ task }) => task),
      onDesk: own.filter(({ place }) => place === "desk").length,
    };
  };
  return { people: agents.map(person), notes };
}
