// What every mark in the office means. The samples are drawn by the code that draws the floor.
import { h } from "../app/dom.js";
import { words } from "../app/format.js";
import { contextOf, drawNote, penAt } from "./furniture.js";
import { drawHelper, drawStanding, drawWorkplace, looksOf, VERB_COLOURS } from "./people.js";
import { PLACES } from "./plan.js";

const LOOKS = looksOf("sample");
const TICK = 11;

const AGENTS = {
  editing: "Editing",
  reading: "Reading",
  executing: "Running a command",
  thinking: "Thinking",
  working: "Holds a mission, and has not said what it is doing",
  waiting_input: "Waiting for input in its own session",
  waiting_permission: "Waiting for permission in its own session, at the door",
  blocked: "Blocked, on the bench",
  idle: "Idle, by the coffee machine",
  silent: "Silent for over 5 minutes",
  gone: "Gone: silent for over 30 minutes",
};

const NOTES = {
  whiteboard: "Queued, on the whiteboard",
  held: "Held, on its agent's desk",
  critic: "Waiting for a critic, on its agent's desk",
  door: "Needs the boss, by the door",
  shipped: "Done, on the shipped wall",
};

function sample(width, height, x, y, draw) {
  const mount = (canvas) => draw(penAt(contextOf(canvas), x, y));
  return h("canvas", { width, height, mount, "aria-hidden": "true", style: { width: `${2 * width}px` } });
}

function agent(verb) {
  const person = { looks: LOOKS, verb };
  return sample(38, 34, 18, 32, (pen) => {
    if (PLACES[verb] === "desk") drawWorkplace(pen, verb === "gone" ? undefined : person, TICK);
    else drawStanding(pen, person, TICK);
  });
}

const note = (kind) => sample(12, 12, 2, 2, (pen) => drawNote(pen, kind));
const helper = (verb) => sample(12, 13, 4, 11, (pen) => drawHelper(pen, LOOKS, verb, TICK));
const entry = (mark, meaning) => h("li", mark, h("span", meaning));
const part = (title, entries) => h("section", h("h2", title), h("ul", entries));

export function legend() {
  return h(
    "details.legend",
    h("summary", "What the marks mean"),
    h(
      "div.panel.stack",
      part(
        "Agents",
        Object.entries(AGENTS).map(([verb, meaning]) => entry(agent(verb), meaning)),
      ),
      part("Tags", [
        entry(h("span.tag.needed", "name"), "One of its missions needs the boss"),
        entry(h("span.tag.asking", "name"), "It is asking in its own session"),
        entry(h("span.tag.extra", "+2 notes"), "Missions that do not fit on its desk"),
        entry(h("span.tag.extra", "+2 subs"), "Sub-agents that do not fit beside it"),
      ]),
      part(
        "Missions",
        Object.entries(NOTES).map(([kind, meaning]) => entry(note(kind), meaning)),
      ),
      part("Sub-agents, by their caps", [
        Object.keys(VERB_COLOURS).map((verb) => entry(helper(verb), words(verb))),
        entry(helper(), "no verb given"),
      ]),
    ),
  );
}
