// A room, as its spectator socket shows it.
import { call, get, throttled, withQuery } from "../app/api.js";
import { h } from "../app/dom.js";
import { agentName } from "../app/format.js";
import { action, badge, drawer, field, heading, missionLink, select, time } from "../app/parts.js";
import { Room } from "./room.js";

const RETRY_MS = 1000;
const PHASES = { resting: "Resting", gathering: "About to begin", vote: "Voting", filing: "Decided", finished: "Decided" };

function seat(room, template) {
  const agent = room.agents.find((each) => each.seat === template.seat);
  const speaks = agent && room.phase === "turn" && room.speaker?.agent_id === agent.agent_id;
  const doing = speaks ? `speaking, ${room.secondsLeft()} s` : agent && room.hands.has(agent.agent_id) ? "hand raised" : agent?.role;
  return h(
    "li.seat",
    { class: [agent ? "taken" : "free", speaks && "speaks"].filter(Boolean).join(" "), style: { "--seat": template.color } },
    h("span.face", { "aria-hidden": "true" }, agent ? (agent.emoji ?? [...agent.name][0].toUpperCase()) : template.seat),
    h("strong.clip", h("bdi", agent ? agentName(agent.name) : "Free")),
    h("span.clip.doing", doing ?? template.role),
  );
}

function tally({ votes, options, result, phase }) {
  const most = Math.max(1, ...Object.values(votes ?? {}));
  const row = (option, at) =>
    h(
      "li",
      { class: result?.winner === option && "winner" },
      h("span.muted", String.fromCharCode(65 + at)),
      h("span", { dir: "auto" }, option),
      votes && [h("progress", { value: votes[option], max: most, "aria-label": `Votes for ${option}` }), h("strong", votes[option])],
    );
  const outcome = result && (result.winner === null ? badge("queued", "no winner") : badge("done", `${result.winner} wins`));
  return h("section", h("h2", votes || phase === "vote" ? "Tally" : "The vote will be on", outcome), h("ol.tally", options.map(row)));
}

function transcript(room) {
  const line = ({ seq, agent, message, timestamp }) =>
    agent
      ? h(
          "li.speech",
          { key: seq, style: { "--seat": agent.color } },
          h("p.facts", h("bdi.strong", agentName(agent.name)), h("span", agent.role), time(new Date(timestamp).toISOString())),
          h("p.text", { dir: "auto" }, message),
        )
      : h("li.chair", { key: seq }, h("strong", "Chair "), message);
  // Laid out from the bottom, so it stays at the newest line unless the reader scrolls up.
  const lines = room.lines.length ? h("ol", room.lines.map(line)) : h("p.muted", "Nothing has been said yet.");
  return h("section.panel", h("h2", "Transcript"), h("div.transcript", { role: "log", tabindex: 0, "aria-label": "Transcript" }, lines));
}

export default function boardroom(app) {
  const id = new URLSearchParams(location.search).get("room") ?? "lobby";
  let room, socket, retry, isGone;
  let rooms = [];
  const clock = setInterval(() => room?.deadline && app.redraw(), 1000);

  const listRooms = throttled(1000, async () => {
    rooms = (await get("/api/v1/rooms")).rooms.reverse();
    app.redraw();
  });

  function connect() {
    socket = new WebSocket(withQuery(`${location.origin.replace("http", "ws")}/ws/spectator`, { room: id }));
    socket.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      if (frame.type === "session_bootstrap") room = new Room(frame.room, frame.history);
      else if (frame.type === "error") isGone = frame.code === "not_found";
      else room.apply(frame);
      app.redraw();
    };
    socket.onclose = () => isGone || (retry = setTimeout(connect, RETRY_MS));
  }

  const setTopic = action(app, async (values, form) => {
    await call("POST", "/api/v1/topic", { ...values, by: app.me.agent });
    form.reset();
  });

  const open = action(app, async ({ about, options, rounds }) => {
    const subject = /^t-\d+$/i.test(about.trim()) ? { task_id: about } : { topic: about, project: app.me.walled ? app.projects[0]?.id : null };
    const choices = options.split("\n").map((option) => option.trim()).filter(Boolean);
    const opened = await call("POST", "/api/v1/rooms", { ...subject, rounds, options: choices.length ? choices : null, by: app.me.agent });
    app.go(`/boardroom?room=${opened.room.id}`);
  });

  const opening = () =>
    h(
      "form.panel.fields",
      { onsubmit: open },
      field("A mission's id, or a topic", h("input", { name: "about", required: true, placeholder: "t-7" }), "double"),
      field("Rounds", h("input", { name: "rounds", type: "number", min: 1, max: 10, value: 3, required: true })),
      field("Options, one a line", h("textarea", { name: "options", rows: 2, placeholder: "For\nAgainst" }), "whole"),
      h("div.buttons.whole", h("button.primary", "Open room")),
    );

  return {
    title: "Boardroom",

    async load() {
      room ??= new Room(await get("/status", { room: id }), []);
      listRooms();
      if (!socket) connect();
    },

    on(type) {
      if (type.startsWith("room.")) listRooms();
      return false;
    },

    close() {
      isGone = true;
      clearInterval(clock);
      clearTimeout(retry);
      socket?.close();
    },

    view() {
      const choices = [["lobby", "The lobby"], ...rooms.map((each) => [each.id, `${each.id} ${each.topic.slice(0, 40)}`])];
      const state = room.phase === "turn" ? `Round ${room.round} of ${room.rounds}` : PHASES[room.phase];
      const left = room.phase === "vote" && `${room.secondsLeft()} s left`;
      return h(
        "div.page",
        heading("Boardroom", select({ "aria-label": "Room", onchange: ({ target }) => app.go(`/boardroom?room=${target.value}`) }, choices, id)),
        isGone && h("p.notice", "This room has been closed."),
        h(
          "div.chamber",
          h(
            "div.stack.roomy",
            h(
              "div.table",
              h("ul", { "aria-label": "Seats" }, room.seats.map((template) => seat(room, template))),
              h("div.top-of-table", h("p.facts", h("span", state), left && h("span", left), room.task_id && missionLink(room.task_id)), h("h2", { dir: "auto" }, room.topic)),
            ),
            tally(room),
            id === "lobby" && h("form.quick", { onsubmit: setTopic }, h("input.grow", { name: "topic", placeholder: "Set the lobby's topic…", "aria-label": "Topic", required: true, maxlength: 500 }), h("button", "Set topic")),
            drawer("Open a room", opening()),
          ),
          transcript(room),
        ),
      );
    },
  };
}
