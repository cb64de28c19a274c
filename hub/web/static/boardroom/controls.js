// What the boardroom and a mission's page share: where a room stands, and how one is opened and closed.
import { call, withQuery } from "../app/api.js";
import { h } from "../app/dom.js";
import { finish } from "../app/drafts.js";
import { action, badge, dangerous, field, select } from "../app/widgets.js";

/** @type {Record<string, [string, string]>} */
const OUTCOMES = { won: ["done", "Decided"], tie: ["blocked", "Tied"], abandoned: ["blocked", "Vote abandoned"] };
const PHASES = { resting: "Resting", gathering: "About to begin", turn: "Debating", vote: "Voting" };

/** @param {number} number */
export const agents = (number) => `${number} ${number === 1 ? "agent" : "agents"}`;
/** @param {string} id */
export const roomAddress = (id) => `/boardroom?room=${id}`;
/** @param {Room} room */
export const minutesLink = ({ minutes }) =>
  minutes && h("a", { href: withQuery("/brain", { file: minutes }) }, "Minutes");

/** @param {Room} room */
export function standing(room) {
  if (room.outcome) return badge(...OUTCOMES[room.outcome]);
  if (room.closed) return badge("queued", "Closed undecided");
  if (room.waiting_for) return badge("queued", `Waiting for ${agents(room.waiting_for)}`);
  return badge("in_progress", PHASES[room.phase]);
}

/** @param {Room} room */
function closingDoes({ result, minutes, phase }) {
  if (phase === "filing") return "The brain has not taken its minutes yet, and they may be lost.";
  if (result) return `Its result ${minutes ? "and its minutes stay" : "stays"}.`;
  return "The debate ends with no decision. Anything that was said is filed as its minutes.";
}

/** @param {App} app @param {Room} room */
export function closeButton(app, room) {
  const close = async () => {
    await call("DELETE", `/api/v1/rooms/${room.id}`);
    app.tell(`Closed ${room.id}.`);
  };
  const question = `Close ${room.id}? ${closingDoes(room)}`;
  return room.actions.includes("close") && dangerous(app, "Close room", question, close);
}

// The form that opens a room. `first` is the fields that ask what the room is about, and `subject` turns the form's
// values into the matching fields of the request.
/**
 * @param {App} app
 * @param {{draft: string, subject(values: Record<string, string>): Fields, first?: Child}} about
 */
export function openingForm(app, { draft, subject, first }) {
  const open = action(app, async (values, form) => {
    const options = values.options
      .split("\n")
      .map((option) => option.trim())
      .filter(Boolean);
    if (options.length === 1) return app.tell("Give two options or more, each on a line of its own.", "bad");
    const terms = { options: options.length ? options : null, rounds: values.rounds, quorum: values.quorum };
    const { room } = await call("POST", "/api/v1/rooms", { ...subject(values), ...terms, by: app.me.agent });
    finish(form);
    app.go(roomAddress(room.id));
  });
  const quorums = [1, 2, 3, 4, 5, 6].map((number) => [String(number), agents(number)]);
  return h(
    "form.panel.fields",
    { onsubmit: open, "data-draft": draft },
    first,
    field("Options, one a line", h("textarea", { name: "options", rows: 2, placeholder: "For\nAgainst" }), "whole"),
    field("Rounds", h("input", { name: "rounds", type: "number", min: 1, max: 10, value: 3, required: true })),
    field("Quorum: it begins once it has", select({ name: "quorum" }, quorums, "2"), "double"),
    h("p.muted.whole", "Agents may propose other options, and you will see who did. A vote moves no mission."),
    h("div.buttons.whole", h("button.primary", "Open room")),
  );
}
