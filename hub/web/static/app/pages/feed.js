// What has happened lately. Heartbeats are left out: the office shows those.
import { get, now } from "../api.js";
import { h } from "../dom.js";
import { empty, heading, missionLink, person, time } from "../parts.js";

const KEPT = 200;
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
  "message.posted": "wrote to",
  "knowledge.written": "wrote",
  "project.created": "created the project",
  "project.renamed": "changed the project",
  "project.deleted": "deleted the project",
  "room.opened": "opened a room on",
  "room.decided": "closed the vote on",
  "room.closed": "closed the room on",
  "token.created": "minted the token",
  "token.revoked": "revoked the token",
};

function subject(event) {
  if (event.title) return missionLink(event.id, event.title);
  if (event.file) return h("a", { href: `/brain?${new URLSearchParams({ file: event.file })}` }, event.file);
  if (event.topic) return h("a", { href: `/boardroom?room=${event.id}` }, event.topic);
  return h("bdi", event.to === "*" ? "everyone" : (event.to ?? event.id ?? ""));
}

function line(event) {
  const actor = event.by ?? event.name ?? event.author ?? (event.type === "message.posted" ? event.from : "human");
  const verb = event.type === "task.updated" && event.status === "discarded" ? "discarded" : VERBS[event.type];
  return h(
    "li",
    { key: event.key },
    h("span.dot", { class: event.status }),
    h("div.lines", h("p.facts.sentence", person(actor), verb, subject(event)), event.title && event.note && h("p.muted.clamp", event.note)),
    time(event.ts),
  );
}

export default function feed() {
  let events;
  let keys = 0;

  return {
    title: "Feed",

    async load() {
      events = (await get("/api/feed")).log.reverse().map((event) => ({ ...event, key: keys++ }));
    },

    on(type, record) {
      if (!VERBS[type]) return false;
      events = [{ ...record, type, key: keys++, ts: new Date(now()).toISOString() }, ...events.slice(0, KEPT - 1)];
      return true;
    },

    view: () => h("div.page.narrow", heading("Feed"), events.length ? h("ol.feed", events.map(line)) : empty("Nothing has happened yet")),
  };
}
