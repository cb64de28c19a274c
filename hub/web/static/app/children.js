// The missions under a goal. The closed ones may need the history database, so the goal's page does not wait for them.
import { get } from "./api.js";
import { h } from "./dom.js";
import { OPEN } from "./format.js";
import { gapIn } from "./history.js";
import { progress, tile } from "./tile.js";
import { showMore } from "./widgets.js";

const STEP = 30;

// Starts a query, and gives the section's `view`, and whether it `has` a mission.
/** @param {App} app @param {string} id */
export function childrenOf(app, id) {
  /** @param {string} [status] */
  const read = (status) =>
    get("/api/tasks", { parent: id, status, summary: 1, order: "newest", limit: app.remembered.children ?? STEP });

  /** @param {string} other @returns {boolean | undefined} */
  const has = (other) => query.value?.tasks.some((child) => child.id === other);

  /** @type {Outdates} */
  function isOutdatedBy(type, record) {
    if (!type.startsWith("task.")) return type.startsWith("project.");
    return has(record.id) || [record.id, record.parent].includes(id);
  }
  const query = app.query(read, { on: isOutdatedBy, meanwhile: () => read(OPEN.join()), isOptional: true });

  /** @param {Mission} goal */
  const view = (goal) => {
    const { tasks, next_cursor: more } = query.value ?? { tasks: [] };
    return h(
      "section",
      h("h2", "Its missions", progress(goal)),
      gapIn(query, "The closed ones"),
      h(
        "div.tiles",
        tasks.map((child) => tile(child, true)),
      ),
      more && showMore(app, query, "children", tasks.length + STEP),
    );
  };
  return { view, has };
}
