// The three views of a room: its table, its tally and its transcript.
import { h } from "../app/dom.js";
import { agentName } from "../app/format.js";
import { badge, missionLink, time } from "../app/widgets.js";
import { minutesLink, standing } from "./controls.js";

const ABSENCES = { reserved: "reserved", away: "dropped out" };
// The chair's lines that bear on the decision.
const WEIGHTY = new Set(["proposal", "voted", "not_voted", "result", "abandoned"]);

const secondsLeft = (endsAt) => Math.max(0, Math.ceil((endsAt - Date.now()) / 1000));
const name = (agent) => h("bdi", agentName(agent.name));
const names = (ballots) => ballots.map(({ agent }, at) => [at > 0 && ", ", name(agent)]);

/** @param {WatchedRoom} room @param {Seat} seat */
function doing(room, { agent, state }) {
  if (!agent || state !== "present") return ABSENCES[state];
  if (room.speaker?.agent_id === agent.agent_id) return "speaking";
  const ballot = room.phase === "vote" && room.ballots.find((each) => each.agent.agent_id === agent.agent_id);
  if (ballot) return ballot.option === null ? "voting" : "has voted";
  return room.hands.includes(agent.agent_id) ? "hand raised" : agent.role;
}

/** @param {WatchedRoom} room @param {Seat} place */
function seat(room, place) {
  const { agent, state, color } = place;
  const speaks = state === "present" && room.speaker?.agent_id === agent?.agent_id;
  return h(
    "li.seat",
    { class: speaks ? `${state} speaks` : state, style: { "--seat": color } },
    h("span.face", { "aria-hidden": "true" }, agent ? (agent.emoji ?? [...agent.name][0].toUpperCase()) : place.seat),
    h("strong.clip", { title: agent?.name }, agent ? name(agent) : "Free"),
    h("span.clip.doing", doing(room, place) ?? place.role),
  );
}

/** @param {WatchedRoom} room */
export const topic = (room) => [
  h(
    "p.facts",
    standing(room),
    room.phase === "turn" && h("span", `Round ${room.round} of ${room.turnRules.rounds}`),
    room.endsAt && h("span.clock", `${secondsLeft(room.endsAt)} s left`),
    room.task_id && missionLink(room.task_id),
    minutesLink(room),
  ),
  h("h2.topic", { dir: "auto", title: room.topic }, room.topic),
];

/** @param {WatchedRoom} room */
export const table = (room) =>
  h(
    "div.table",
    h("div.top-of-table", topic(room)),
    h(
      "ul",
      { "aria-label": "Seats" },
      room.seats.map((place) => seat(room, place)),
    ),
  );

/** @param {WatchedRoom} room */
export function tally(room) {
  const { votes, ballots, proposed_by: proposer } = room;
  const most = Math.max(1, ...Object.values(votes ?? {}));
  const votersFor = (option) => ballots.filter((ballot) => ballot.option === option);
  const row = (option, at) => {
    const [hasWon, voters] = [room.result?.winner === option, votersFor(option)];
    return h(
      "li",
      { class: hasWon && "winner" },
      h("span.muted", String.fromCharCode(65 + at)),
      h(
        "div",
        h("p", h("bdi", option), hasWon && [" ", badge("done", "wins")]),
        voters.length > 0 && h("p.voters", names(voters)),
      ),
      votes && h("progress", { value: votes[option], max: most, "aria-label": `Votes for ${option}` }),
      votes && h("strong", votes[option]),
    );
  };
  const silent = votersFor(null);
  const own = room.own_options.map((option, at) => [at > 0 && ", ", "“", h("bdi", option), "”"]);
  return h(
    "section.vote",
    h("h2", votes ? "Tally" : room.closed ? "Its options were" : "The vote will be on"),
    proposer && h("p.notice", name(proposer), " proposed these, in place of ", own, "."),
    h("ol.tally", room.options.map(row)),
    silent.length > 0 && h("p.voters", room.phase === "vote" ? "Yet to vote: " : "Did not vote: ", names(silent)),
  );
}

/** @param {TranscriptLine} line */
function line({ seq, agent, kind, message, timestamp }) {
  if (!agent)
    return h("li.chair.text", { key: seq, class: kind && WEIGHTY.has(kind) && "weighty" }, h("b", "Chair "), message);
  return h(
    "li.speech",
    { key: seq, style: { "--seat": agent.color } },
    h("p.facts", h("span.strong", name(agent)), h("span", agent.role), time(new Date(timestamp).toISOString())),
    h("p.text", { dir: "auto" }, message),
  );
}

/** @param {WatchedRoom} room */
export function transcript(room) {
  const silence = () => [
    "Nothing has been said yet.",
    room.id !== "lobby" && [" An agent takes a seat by registering with ", h("code", `"room": "${room.id}"`), "."],
  ];
  // Laid out from the bottom, so it stays at the newest line unless the reader scrolls up.
  const lines = room.transcript.length ? h("ol", room.transcript.map(line)) : h("p.muted", silence());
  return h(
    "section.panel.said",
    h("h2", "Transcript"),
    h("div.transcript", { role: "log", tabindex: 0, "aria-label": "Transcript" }, lines),
  );
}
