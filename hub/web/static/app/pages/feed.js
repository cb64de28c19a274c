// What has happened lately. Heartbeats are left out: the office shows those.
import { get } from "../api.js";
import { h } from "../dom.js";
import { empty, heading, missionLink, person, time } from "../parts.js";

const VERBS = {
  "agent.registered": "joined the roster",
  "agent.removed": "left the roster",
  "task.created": "filed",
  "task.claimed": "claimed",
  "task.updated": "updated",
  "task.review": "put up for review",
  "task.blocked": "blocked",
  "task.requeued": "put back",
  "task.ready": "made ready",
  "task.done": "finished",
  "task.failed": "failed",
  "task.deleted": "deleted",
  "message.posted": "wrote to",
  "knowledge.written": "wrote",
  "project.created": "created the project",
  "project.renamed": "changed the project",
  "project.deleted": "deleted the project",
  "project.pruned": "pruned the project",
  "room.opened": "opened a room on",
  "room.decided": "closed the vote on",
  "room.closed": "closed the room on",
  "token.created": "minted a token for",
  "token.changed": "changed a token of",
  "token.revoked": "revoked a token of",
};

/** @param {FeedEvent} event */
function verb(event) {
  if (event.deleted) return "deleted";
  if (event.type === "task.updated" && event.status === "discarded") return "discarded";
  if (event.type === "project.renamed" && event.from) return `renamed the project ${event.from} to`;
  return VERBS[event.type] ?? event.type;
}

/** @param {FeedEvent} event */
function subject(event) {
  if (event.type === "task.deleted") return h("bdi", `${event.id} ${event.title}`);
  if (event.title) return missionLink(event.id ?? "", event.title);
  if (event.deleted) return h("bdi", event.file);
  if (event.file) return h("a", { href: `/brain?${new URLSearchParams({ file: event.file })}` }, event.file);
  if (event.topic) return h("a", { href: `/boardroom?room=${event.id}` }, event.topic);
  if (event.to === "*") return h("span", "everyone");
  const name = event.for_boss ? "human" : (event.to ?? event.agent);
  return name ? person(name) : h("bdi", event.id);
}

/** @param {FeedEvent} event @param {string} key */
function line(event, key) {
  const sender = event.type === "message.posted" ? event.from : undefined;
  const actor = event.by ?? event.name ?? event.author ?? sender ?? "human";
  return h(
    "li",
    { key },
    h("span.dot", { class: event.status }),
    h(
      "div.lines",
      h("p.facts.sentence", person(actor), verb(event), subject(event)),
      (event.title || event.type === "project.pruned") && event.note && h("p.muted.clamp", event.note),
    ),
    time(event.ts),
  );
}

// The feed's events have no ids, so each line's key is its time and its position among events with the same time.
/** @param {FeedEvent[]} log */
function lines(log) {
  let place = 0;
  return log.map((event, at) => {
    place = event.ts === log[at - 1]?.ts ? place + 1 : 0;
    return line(event, `${event.ts} ${place}`);
  });
}

/** @param {App} app */
export default function feed(app) {
  const log = app.query(async () => (await get("/api/feed")).log, { on: (type) => type in VERBS, pause: 1000 });
  const events = () =>
    log.value.length ? h("ol.feed", lines(log.value).reverse()) : empty("Nothing has happened yet");
  return { title: "Feed", view: () => h("div.page.narrow", heading("Feed"), events()) };
}
