// What holds a mission up, and what it came after, in words. This says all that the graph's lines do.
import { h } from "../dom.js";
import { isClosed, reservedFor, since, span } from "../format.js";
import { pauseBadge } from "../paused.js";
import { missionLink, person, reasonBadge } from "../widgets.js";

const NAMED = 8;

/** @param {string} lead @param {string[]} ids */
function missions(lead, ids) {
  const links = ids.slice(0, NAMED).map((id, at) => [at > 0 && ", ", missionLink(id)]);
  return ids.length > 0 && h("span", `${lead} `, links, ids.length > NAMED && ` and ${ids.length - NAMED} more`);
}

/** @param {Mission} task */
function review(task) {
  if (task.status !== "review") return null;
  if (task.gate === "boss") return h("span", "waits for the boss");
  return task.reviewer ? h("span.facts", "with", person(task.reviewer)) : h("span", "waits for a critic");
}

/** @param {App} app @param {Mission} task */
export function holds(app, task) {
  const failed = task.failed_dependencies ?? [];
  const awaited = isClosed(task) ? [] : (task.waiting_on ?? []).filter((id) => !failed.includes(id));
  const past = (task.depends_on ?? []).filter((id) => !awaited.includes(id) && !failed.includes(id));
  const isUnstarted = task.status === "queued" || task.needs_boss?.reason === "approval";
  const delay = isUnstarted && task.not_before ? -since(task.not_before) : 0;
  const skills = task.needs_boss?.missing ?? (isUnstarted && task.requires);
  const agent = reservedFor(task);
  return [
    task.needs_boss?.reason !== "review" && reasonBadge(task),
    pauseBadge(app, task),
    review(task),
    missions("waits for", awaited),
    missions("held by the failure of", failed),
    delay > 0 && h("span", `${task.attempts ? "tried again" : "may start"} in ${span(delay)}`),
    skills && h("span", "requires ", h("bdi", skills.join(", "))),
    agent && h("span.facts", "for", person(agent)),
    missions("after", past),
  ];
}
