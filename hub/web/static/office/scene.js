// Keeps a sprite for each agent and mission, moves it toward its place, and paints. Every sprite is also a link, laid
// over the canvas, which gives crisp names and works by keyboard.
import { h, render } from "../app/dom.js";
import { agentName, count, presence, words } from "../app/format.js";
import { THEMES, drawChair, drawDesk, drawNote, drawRoom, penAt } from "./furniture.js";
import { drawBody, drawHelper, drawPose, looksOf } from "./people.js";
import { PLACES, plan, scaleFor } from "./plan.js";

const TICK_MS = 160;
const FRAME_MS = 33;
// In the office's pixels a second.
const SPEEDS = { walking: 70, carried: 160, drifting: 32 };
const HELPERS_SHOWN = 6;

const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const darkness = matchMedia("(prefers-color-scheme: dark)");

export const verbOf = (agent) => (presence(agent) === "gone" ? null : (agent.activity ?? "idle"));

// Everyone keeps the spot that they have, and a newcomer takes the first that is free.
function assign(spots, names) {
  const wanted = new Set(names);
  for (const name of spots.keys()) if (!wanted.has(name)) spots.delete(name);
  const taken = new Set(spots.values());
  let free = 0;
  for (const name of names.filter((each) => !spots.has(each))) {
    while (taken.has(free)) free++;
    spots.set(name, free++);
  }
  return Math.max(0, ...[...spots.values()].map((spot) => spot + 1));
}

function approach(sprite, seconds) {
  const [dx, dy] = [sprite.to.x - sprite.x, sprite.to.y - sprite.y];
  const distance = Math.hypot(dx, dy);
  // A long way takes little longer than a short one.
  const step = stillness.matches ? Infinity : Math.max(sprite.speed, (distance * sprite.speed) / 120) * seconds;
  sprite.moving = distance > step;
  sprite.x = sprite.moving ? sprite.x + (dx * step) / distance : sprite.to.x;
  sprite.y = sprite.moving ? sprite.y + (dy * step) / distance : sprite.to.y;
}

export class Scene {
  people = new Map();
  notes = new Map();
  spots = { desk: new Map(), door: new Map(), bench: new Map(), coffee: new Map() };
  sizes = { desk: 0, door: 0, bench: 0, coffee: 0 };
  canvas = document.createElement("canvas");
  backdrop = document.createElement("canvas");
  links = document.createElement("div");

  // read() gives {agents, missions, counts}; a mission has `place`, and `expired` if it has just lost its lease.
  constructor(stage, read) {
    Object.assign(this, { stage, read });
    this.canvas.ariaHidden = "true";
    stage.append(this.canvas, this.links);
    this.resizing = new ResizeObserver(() => (this.outdated = true));
    this.resizing.observe(stage);
    this.frame = requestAnimationFrame((time) => this.animate(time));
  }

  close() {
    cancelAnimationFrame(this.frame);
    this.resizing.disconnect();
  }

  layOut(agents) {
    const byPlace = Map.groupBy(agents, (agent) => PLACES[verbOf(agent)]);
    for (const place in this.spots) {
      const names = (place === "desk" ? agents : (byPlace.get(place) ?? [])).map(({ name }) => name);
      // An area never shrinks, or the floor would shift under everyone.
      this.sizes[place] = Math.max(this.sizes[place], assign(this.spots[place], names));
    }
    const scale = scaleFor(this.stage.clientWidth, this.sizes.desk);
    const floor = plan(Math.floor(this.stage.clientWidth / scale), this.sizes);
    const shape = JSON.stringify([floor, scale, darkness.matches]);
    if (shape === this.shape) return false;
    const rescaled = scale !== this.scale || floor.width !== this.plan.width;
    Object.assign(this, { shape, scale, plan: floor });
    for (const canvas of [this.canvas, this.backdrop]) Object.assign(canvas, { width: floor.width, height: floor.height });
    this.stage.style.setProperty("--scale", scale);
    this.canvas.style.width = `${floor.width * scale}px`;
    drawRoom(this.backdrop.getContext("2d"), floor, THEMES[darkness.matches ? "dark" : "light"]);
    return rescaled;
  }

  spot = (place, name) => this.plan[place].at(this.spots[place].get(name));

  update() {
    const { agents, missions, counts } = this.read();
    const jumps = this.layOut(agents);
    const { doorway, whiteboard, tray, shipped } = this.plan;
    const sprite = (old, start, facts) => Object.assign(old ?? { ...start }, facts, jumps && facts.to);

    const person = (agent) => {
      const place = PLACES[verbOf(agent)] ?? "desk";
      const facts = { agent, place, verb: verbOf(agent), looks: looksOf(agent.name), speed: SPEEDS.walking, home: this.spot(place, agent.name) };
      const entrance = { x: doorway.x + doorway.width / 2, y: doorway.y + doorway.height };
      return [agent.name, sprite(this.people.get(agent.name), entrance, { ...facts, to: facts.home })];
    };
    this.people = new Map(agents.map(person));

    const boards = { whiteboard, door: tray, shipped };
    const filled = {};
    const note = (task) => {
      const pile = task.place === "desk" ? `@${task.assignee}` : task.place;
      const position = (filled[pile] = (filled[pile] ?? -1) + 1);
      const desk = task.place === "desk" && this.people.has(task.assignee) && this.spot("desk", task.assignee);
      const board = boards[task.place];
      if (!(desk ? position < 3 : position < board?.room)) return [];
      const to = desk ? { x: desk.x - 16 + position, y: desk.y - 16 - position * 2 } : board.at(position);
      const facts = { task, to, speed: task.expired ? SPEEDS.drifting : SPEEDS.carried };
      return [[task.id, sprite(this.notes.get(task.id), desk ? whiteboard.at(0) : to, facts)]];
    };
    this.notes = new Map(missions.flatMap(note));
    this.label(counts);
  }

  label(counts) {
    const sign = (key, { x, y, width }, text) => h("span.sign", { key, style: { "--x": x + width / 2, "--y": y } }, text);
    const who = ({ agent, verb, place }) => {
      const fleet = agent.sub_agents ?? [];
      const about = [`${agent.name}: ${verb ? words(verb) : "gone"}`, ...fleet.map((each) => `${each.label}: ${words(each.activity ?? "working")}`)];
      const props = { key: `@${agent.name}`, href: `/roster?${new URLSearchParams({ agent: agent.name })}`, title: about.join("\n"), "aria-label": about[0] };
      const facts = { "data-verb": verb ?? "gone", "data-place": place, "data-fleet": fleet.length };
      return h("a.who", { ...props, ...facts }, h("bdi", agentName(agent.name), fleet.length > HELPERS_SHOWN && ` +${fleet.length}`));
    };
    const what = ({ task }) => {
      const about = `${task.id} ${task.title}`;
      return h("a.what", { key: task.id, href: `/missions/${task.id}`, title: about, "aria-label": about, "data-place": task.place, "data-expired": task.expired });
    };
    const { whiteboard, doorway, tray, shipped } = this.plan;
    const sprites = [...this.people.values(), ...this.notes.values()];
    render(this.links, [
      ...sprites.map((each) => (each.agent ? who(each) : what(each))),
      sign("queue", whiteboard, `Queue ${count(counts?.queued ?? 0)}`),
      sign("door", { ...doorway, y: whiteboard.y, width: tray.x + tray.width - doorway.x }, `Waiting ${count(counts ? counts.review + counts.blocked : 0)}`),
      sign("shipped", shipped, `Shipped ${count(counts?.done ?? 0)}`),
    ]);
    sprites.forEach((each, at) => (each.link = this.links.children[at]));
  }

  animate(time) {
    this.frame = requestAnimationFrame((next) => this.animate(next));
    if (time - this.painted < (stillness.matches ? 10 * FRAME_MS : FRAME_MS) || !this.stage.clientWidth) return;
    const seconds = Math.min(0.2, (time - (this.painted ?? time)) / 1000);
    this.painted = time;
    if (time - (this.updated ?? -Infinity) > (this.outdated ? 200 : 5000)) {
      Object.assign(this, { outdated: false, updated: time });
      this.update();
    }
    const tick = stillness.matches ? 1 : Math.floor(time / TICK_MS);
    for (const sprite of [...this.people.values(), ...this.notes.values()]) {
      if (sprite.verb === "idle" && !stillness.matches) {
        sprite.to = { ...sprite.home, x: sprite.home.x + [0, -7, 2, 7][((tick + sprite.looks.phase * 7) >> 5) % 4] };
      }
      approach(sprite, seconds);
      const at = `${Math.round(sprite.x) * this.scale}px ${Math.round(sprite.y) * this.scale}px`;
      if (sprite.link.at !== at) sprite.link.style.translate = sprite.link.at = at;
    }
    this.paint(tick);
  }

  paint(tick) {
    const context = this.canvas.getContext("2d");
    context.drawImage(this.backdrop, 0, 0);
    const at = ({ x, y }) => penAt(context, x, y);
    const own = ({ looks }) => (stillness.matches ? 1 : tick + looks.phase);
    const isSeated = (person) => person?.verb && person.place === "desk" && !person.moving;

    const owners = new Map([...this.spots.desk].map(([name, spot]) => [spot, this.people.get(name)]));
    for (let spot = 0; spot < Math.max(3, this.sizes.desk); spot++) {
      const desk = this.plan.desk.at(spot);
      const sitter = isSeated(owners.get(spot)) && owners.get(spot);
      const seat = at({ x: desk.x - 1, y: desk.y });
      drawChair(at(desk));
      if (sitter) drawBody(seat, sitter.looks, sitter.verb, own(sitter));
      drawDesk(at(desk), sitter?.verb, sitter ? own(sitter) : 0);
      if (sitter) drawPose(seat, sitter.looks, sitter.verb, own(sitter));
    }
    for (const person of [...this.people.values()].filter(({ verb }) => verb).sort((a, b) => a.y - b.y)) {
      if (!isSeated(person)) {
        for (const draw of [drawBody, drawPose]) draw(at(person), person.looks, person.moving ? "walking" : person.verb, own(person));
      }
      (person.agent.sub_agents ?? []).slice(0, HELPERS_SHOWN).forEach(({ activity }, n) => {
        const x = person.x + (n % 2 ? -11 - 4 * (n >> 1) : 7 + 4 * (n >> 1));
        drawHelper(at({ x, y: person.y + 2 }), person.looks, activity, own(person) + n);
      });
    }
    for (const note of this.notes.values()) {
      const sway = note.moving && note.task.expired ? Math.sin(note.y / 5) * 4 : 0;
      drawNote(at({ x: note.x + sway, y: note.y }), note.task.place === "desk" ? "held" : note.task.status);
    }
  }
}
