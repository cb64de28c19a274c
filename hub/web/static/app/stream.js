import { withQuery } from "./api.js";

const TYPES = [
  ...["registered", "heartbeat", "removed"].map((verb) => `agent.${verb}`),
  ...["created", "claimed", "updated", "review", "blocked", "requeued", "ready", "done", "failed"].map((verb) => `task.${verb}`),
  ...["project.created", "project.renamed", "project.deleted", "token.created", "token.revoked"],
  ...["message.posted", "knowledge.written", "room.opened", "room.decided", "resync"],
];
const RETRY_MS = 1000;

// Follows the hub's events. A browser gives up on a 502 or 503, so this reconnects itself, from the last id.
// With no id to resume from, whatever happened meanwhile is unknown: that is a `resync`.
export function follow({ onEvent, onState }) {
  let source, timer, lastId;
  let wasOpen = false;

  function connect() {
    source = new EventSource(withQuery("/api/events", { last_event_id: lastId }));
    source.onopen = () => {
      if (wasOpen && !lastId) onEvent("resync", {});
      wasOpen = true;
      onState(true);
    };
    source.onerror = () => {
      onState(false);
      if (source.readyState === EventSource.CLOSED) timer = setTimeout(connect, RETRY_MS);
    };
    for (const type of TYPES) {
      source.addEventListener(type, (event) => {
        lastId = event.lastEventId || lastId;
        onEvent(type, JSON.parse(event.data));
      });
    }
  }

  connect();
  return () => {
    clearTimeout(timer);
    source.close();
  };
}
