// Keeps a sprite for each agent and mission, moves it toward its place, and paints. Every sprite also has a link, which
// moves with it over the canvas.
import { render } from "../app/dom.js";
import { agentName } from "../app/format.js";
import { contextOf, drawNote, drawRoom, penAt, THEMES } from "./furniture.js";
import { noteLabel, personLabel, signs } from "./labels.js";
import { nameTags } from "./names.js";
import { drawHelper, drawStanding, drawWorkplace, looksOf } from "./people.js";
import { CELL, HELPERS_SHOWN, NOTES_ON_A_DESK, onDesk, PLACES, plan, scaleFor } from "./plan.js";

const TICK_MS = 160;
const FRAME_MS = 33;
// Each frame paints every desk, so a crowded floor gets fewer frames.
const CROWD = 100;
// In the office's pixels a second.
const SPEEDS = { walking: 70, carried: 160, drifting: 32 };
// An idle agent strolls to each of these offsets from its spot in turn.
const STROLL = [0, -7, 2, 7];
// The lists are read separately, so a mission that moves can be in none of them for a moment. Its note's position is
// kept for this long, so that the note moves on from there and does not jump.
const BETWEEN_LISTS_MS = 5000;
// In the screen's pixels: the room that a name leaves on its tag and between tags.
const TAG_MARGIN = 8;

const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const darkness = matchMedia("(prefers-color-scheme: dark)");

const isThere = ({ verb }) => verb !== "gone";
const isStrolling = ({ verb, x, y, home }) =>
  verb === "idle" && Math.hypot(x - home.x, y - home.y) <= Math.max(...STROLL);

// Everyone keeps the spot that they have, and a newcomer takes the first free one. Gives how many spots are needed.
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
  // A sprite that is far from its place moves faster, so a long trip takes little longer than a short one.
  const step = stillness.matches ? Infinity : Math.max(sprite.speed, (distance * sprite.speed) / 120) * seconds;
  sprite.moving = distance > step;
  sprite.x = sprite.moving ? sprite.x + (dx * step) / distance : sprite.to.x;
  sprite.y = sprite.moving ? sprite.y + (dy * step) / distance : sprite.to.y;
}

export class Scene {
  /** @type {Map<string, PersonSprite>} */
  people = new Map();
  /** @type {Map<string, NoteSprite>} */
  notes = new Map();
  // Notes that have just left the lists. See BETWEEN_LISTS_MS.
  /** @type {Map<string, NoteSprite>} */
  unpinned = new Map();
  spots = { desk: new Map(), door: new Map(), bench: new Map(), coffee: new Map() };
  sizes = { desk: 0, door: 0, bench: 0, coffee: 0 };
  canvas = document.createElement("canvas");
  backdrop = document.createElement("canvas");
  links = document.createElement("div");
  outdated = true;
  // The first frame replaces these three, once the stage has a width.
  shape = "";
  scale = 0;
  plan = plan(CELL.width * 8, this.sizes);
  // When the canvas was last painted, and when the sprites were last given their places.
  /** @type {number | undefined} */
  painted;
  updated = -Infinity;

  /** @param {HTMLElement} stage @param {OfficeState} shown */
  constructor(stage, shown) {
    this.stage = stage;
    this.shown = shown;
    this.canvas.ariaHidden = "true";
    stage.append(this.canvas, this.links);
    this.resizing = new ResizeObserver(() => (this.outdated = true));
    this.resizing.observe(stage);
    this.frame = requestAnimationFrame((time) => this.animate(time));
  }

  /** @param {OfficeState} shown */
  show(shown) {
    Object.assign(this, { shown, outdated: true });
  }

  close() {
    cancelAnimationFrame(this.frame);
    this.resizing.disconnect();
  }

  /** @param {Person[]} people */
  layOut(people) {
    const byPlace = Map.groupBy(people, ({ verb }) => PLACES[verb]);
    for (const place in this.spots) {
      const names = (place === "desk" ? people : (byPlace.get(place) ?? [])).map(({ agent }) => agent.name);
      // An area never shrinks, or the floor would shift under everyone.
      this.sizes[place] = Math.max(this.sizes[place], assign(this.spots[place], names));
    }
    const scale = scaleFor(this.stage.clientWidth, this.sizes.desk);
    const floor = plan(Math.floor(this.stage.clientWidth / scale), this.sizes);
    const shape = JSON.stringify([floor, scale, darkness.matches]);
    if (shape === this.shape) return false;
    const rescaled = scale !== this.scale || floor.width !== this.plan.width;
    Object.assign(this, { shape, scale, plan: floor });
    const size = { width: floor.width, height: floor.height };
    for (const canvas of [this.canvas, this.backdrop]) Object.assign(canvas, size);
    this.stage.style.setProperty("--scale", String(scale));
    this.canvas.style.width = `${floor.width * scale}px`;
    drawRoom(contextOf(this.backdrop), floor, THEMES[darkness.matches ? "dark" : "light"]);
    return rescaled;
  }

  spot = (place, name) => this.plan[place].at(this.spots[place].get(name));

  update(time) {
    const jumps = this.layOut(this.shown.people);
    const sprite = (old, start, facts) => Object.assign(old ?? { ...start }, facts, jumps && facts.to);
    this.placePeople(sprite);
    this.placeNotes(sprite, time);
    this.fitNames();

    const [people, notes] = [[...this.people.values()], [...this.notes.values()]];
    render(this.links, [
      ...people.map((each) => personLabel(each, this.tags?.get(agentName(each.agent.name)) ?? [])),
      ...notes.map(noteLabel),
      ...signs(this.plan, this.shown.counts, this.shown.door),
    ]);
    for (const [at, each] of [...people, ...notes].entries()) {
      each.link = /** @type {HTMLElement} */ (this.links.children[at]);
    }
  }

  placePeople(sprite) {
    const { doorway } = this.plan;
    const entrance = { x: doorway.x + doorway.width / 2, y: doorway.y + doorway.height };
    /** @param {Person} person @returns {[string, PersonSprite]} */
    const placed = (person) => {
      const [{ name }, place] = [person.agent, PLACES[person.verb]];
      const home = this.spot(place, name);
      const facts = { ...person, place, home, to: home, looks: looksOf(name), speed: SPEEDS.walking };
      // Those who are here when the page opens are in their places at once.
      const walksIn = this.tags && isThere(person);
      return [name, sprite(this.people.get(name), walksIn ? entrance : home, facts)];
    };
    this.people = new Map(this.shown.people.map(placed));
  }

  placeNotes(sprite, time) {
    const boards = { whiteboard: this.plan.whiteboard, door: this.plan.tray, shipped: this.plan.shipped };
    const filled = new Map();
    const freeSpot = ({ task, place }) => {
      const pile = place === "desk" ? `@${task.assignee}` : place;
      const position = filled.get(pile) ?? 0;
      filled.set(pile, position + 1);
      if (place !== "desk") return position < boards[place].room && boards[place].at(position);
      const hasRoom = this.people.has(task.assignee) && position < NOTES_ON_A_DESK;
      return hasRoom && onDesk(this.spot("desk", task.assignee), position);
    };
    /** @param {StickyNote} note @returns {[string, NoteSprite][]} */
    const placed = (note) => {
      const [{ id }, to] = [note.task, freeSpot(note)];
      const facts = { ...note, to, seen: time, speed: note.hasExpired ? SPEEDS.drifting : SPEEDS.carried };
      return to ? [[id, sprite(this.notes.get(id) ?? this.unpinned.get(id), to, facts)]] : [];
    };
    const before = [...this.unpinned, ...this.notes];
    this.notes = new Map(this.shown.notes.flatMap(placed));
    this.unpinned = new Map(before.filter(([id, { seen }]) => !this.notes.has(id) && time - seen < BETWEEN_LISTS_MS));
  }

  // Measuring text is slow, so it is done again only when the names or the scale have changed.
  fitNames() {
    const names = [...this.people.keys()].map(agentName);
    const fitted = JSON.stringify([this.scale, names]);
    if (fitted === this.fitted) return;
    const { fontWeight, fontSize, fontFamily } = getComputedStyle(this.stage);
    this.tags = nameTags(names, `${fontWeight} ${fontSize} ${fontFamily}`, CELL.width * this.scale - TAG_MARGIN);
    this.fitted = fitted;
  }

  animate(time) {
    this.frame = requestAnimationFrame((next) => this.animate(next));
    const frames = stillness.matches ? 10 : this.people.size > CROWD ? 3 : 1;
    if (time - (this.painted ?? -Infinity) < frames * FRAME_MS || !this.stage.clientWidth) return;
    const seconds = Math.min(0.2, (time - (this.painted ?? time)) / 1000);
    this.painted = time;
    if (time - this.updated > (this.outdated ? 200 : 5000)) {
      Object.assign(this, { outdated: false, updated: time });
      this.update(time);
    }
    const tick = stillness.matches ? 1 : Math.floor(time / TICK_MS);
    for (const sprite of [...this.people.values(), ...this.notes.values()]) {
      const isPerson = "verb" in sprite;
      if (isPerson && sprite.verb === "idle" && !stillness.matches) {
        const leg = ((tick + sprite.looks.phase * 7) >> 5) % STROLL.length;
        sprite.to = { ...sprite.home, x: sprite.home.x + STROLL[leg] };
      }
      approach(sprite, seconds);
      // A name stays put during a stroll, or it would cover its neighbour's.
      const { x, y } = isPerson && isStrolling(sprite) ? sprite.home : sprite;
      const at = `${Math.round(x) * this.scale}px ${Math.round(y) * this.scale}px`;
      if (sprite.link.at !== at) sprite.link.style.translate = sprite.link.at = at;
    }
    this.paint(tick);
  }

  paint(tick) {
    const context = contextOf(this.canvas);
    context.drawImage(this.backdrop, 0, 0);
    const at = ({ x, y }) => penAt(context, x, y);
    const own = ({ looks }) => (stillness.matches ? 1 : tick + looks.phase);
    const isSeated = (person) => person.place === "desk" && !person.moving;
    const people = [...this.people.values()].filter(isThere).sort((a, b) => a.y - b.y);

    const sitters = new Map(people.filter(isSeated).map((each) => [this.spots.desk.get(each.agent.name), each]));
    for (let spot = 0; spot < Math.max(3, this.sizes.desk); spot++) {
      const sitter = sitters.get(spot);
      drawWorkplace(at(this.plan.desk.at(spot)), sitter, sitter ? own(sitter) : 0);
    }
    for (const person of people) {
      if (!isSeated(person)) drawStanding(at(person), person, own(person));
      // Its sub-agents are known only from its heartbeats, so they stand still when those stop.
      const beat = person.verb === "silent" ? () => 1 : (n) => own(person) + n;
      (person.agent.sub_agents ?? []).slice(0, HELPERS_SHOWN).forEach(({ activity }, n) => {
        const x = person.x + (n % 2 ? -11 - 4 * (n >> 1) : 7 + 4 * (n >> 1));
        drawHelper(at({ x, y: person.y + 2 }), person.looks, activity, beat(n));
      });
    }
    for (const note of this.notes.values()) {
      const sway = note.moving && note.hasExpired ? Math.sin(note.y / 5) * 4 : 0;
      drawNote(at({ x: note.x + sway, y: note.y }), note.kind);
    }
  }
}
