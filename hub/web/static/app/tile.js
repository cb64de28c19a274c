import { h } from "./dom.js";
import { count, reservedFor, since } from "./format.js";
import { badge, filed, person, reasonBadge } from "./widgets.js";

/** @param {Mission} task */
export function progress({ children }) {
  if (!children) return null;
  const total = Object.values(children).reduce((sum, number) => sum + number) - children.discarded;
  const bar = h("progress", { value: children.done, max: total || 1, "aria-label": "Its missions that are done" });
  return h("span.progress", bar, `${count(children.done)} of ${count(total)}`);
}

/** @param {Mission} task */
function hint(task) {
  if (task.status === "review" && task.gate === "boss") return badge("review", "for the boss");
  if (task.needs_boss && task.needs_boss.reason !== "question") return reasonBadge(task);
  if (task.status === "review") return badge("queued", "for a critic");
  if (task.status !== "queued") return null;
  if (task.waiting_on?.length) return badge("blocked", `after ${task.waiting_on[0]}${task.waiting_on[1] ? "…" : ""}`);
  if (task.not_before && since(task.not_before) < 0) return badge("queued", "later");
  return reservedFor(task) && badge("queued", "reserved");
}

// A mission on the board.
/** @param {Mission} task @param {boolean} [withStatus] */
export function tile(task, withStatus) {
  const holder = task.assignee ?? reservedFor(task);
  const flag = withStatus === true ? badge(task.status) : hint(task);
  return h(
    "a.tile",
    { key: task.id, href: `/missions/${task.id}` },
    h(
      "span.facts",
      h("span", task.id),
      h("span.clip", task.project),
      h("span.end.priority", { class: task.priority < 3 && "high", title: "Priority" }, `P${task.priority}`),
    ),
    h("span.title", { dir: "auto" }, task.title),
    progress(task),
    h("span.facts", holder && person(holder), flag, filed(task)),
  );
}
