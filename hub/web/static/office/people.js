// The characters. Each is drawn from the point where it stands; its looks follow from its name.
import { hash } from "../app/api.js";
import { drawChair, drawDesk, INK } from "./furniture.js";

const SKINS = ["#f6d2b4", "#e8b48c", "#c68b5f", "#96613d", "#6e472e"];
const HAIRS = ["#2e2530", "#5b3a26", "#a3632f", "#dcb45c", "#9aa0b4", "#8c3b32"];
const SHIRTS = ["#5b6ee1", "#d95763", "#37a16f", "#e0912f", "#9a66d9", "#2f9fb8", "#d96aa7", "#6a8a3a"];

export const VERB_COLOURS = {
  editing: "#6d74e0",
  reading: "#2f9fb8",
  executing: "#37c16f",
  thinking: "#b88af0",
  waiting_input: "#f0a030",
  waiting_permission: "#f5e04a",
  blocked: "#e0555a",
  idle: "#9aa0b4",
};

/** @param {string} name */
export function looksOf(name) {
  const seed = hash(name);
  const pick = (choices, shift) => choices[(seed >>> shift) % choices.length];
  return {
    skin: pick(SKINS, 3),
    hair: pick(HAIRS, 8),
    shirt: pick(SHIRTS, 13),
    style: (seed >>> 18) % 3,
    phase: seed % 97,
  };
}

function head(pen, { skin, hair, style }, tick, gaze = 0) {
  pen(skin, -4, -19, 8, 7);
  pen(hair, -4, -21, 8, 3);
  if (style === 0) pen(hair, -4, -18, 3, 1);
  if (style === 1) for (const x of [-5, 4]) pen(hair, x, -20, 1, 8);
  if (style === 2) pen(hair, -2, -22, 4, 1);
  if (tick % 23) for (const x of [-2, 1]) pen(INK, x, -16 + gaze, 1, 2 - Math.abs(gaze));
}

function legs(pen, step) {
  pen("#0002", -4, 0, 9, 1);
  for (const [x, lifted] of [
    [-3, step === 1],
    [1, step === 2],
  ]) {
    pen("#3b4062", x, -5, 2, lifted ? 3 : 4);
    pen(INK, x, lifted ? -2 : -1, 2, 1);
  }
}

// Sitting, with its feet swinging.
function lap(pen, tick) {
  pen("#4a5079", -4, -5, 8, 2);
  for (const [x, beat] of [
    [-4, 0],
    [1, 1],
  ])
    pen(INK, x, -3, 3, 1 + (((tick >> 1) + beat) % 2));
}

function arm(pen, { shirt, skin }, side, raised) {
  const x = side < 0 ? -5 : 3;
  pen(shirt, x, raised ? -14 : -11, 2, 3);
  pen(skin, x, raised ? -16 : -8, 2, 2);
}

const GLYPHS = {
  "?": ["0110", "1001", "0010", "0000", "0010"],
  "!": ["0110", "0110", "0110", "0000", "0110"],
  z: ["1111", "0001", "0110", "1000", "1111"],
  hourglass: ["1111", "0110", "0110", "1001", "1111"],
};

function bubble(pen, glyph, colour) {
  pen(INK, 3, -31, 10, 9);
  pen("#fff", 4, -30, 8, 7);
  pen(INK, 3, -22, 2, 1);
  for (const [y, row] of GLYPHS[glyph].entries()) {
    for (const [x, dot] of [...row].entries()) if (dot === "1") pen(colour, 6 + x, -29 + y);
  }
}

// The arms and props that each verb adds to a body. At a desk they are drawn last, so that the hands lie on top.
const POSES = {
  editing(pen, looks, tick) {
    for (const side of [-1, 1]) {
      pen(looks.shirt, side < 0 ? -5 : 3, -12, 2, 2);
      pen(looks.skin, side < 0 ? -4 : 2, -10 - ((tick + Number(side > 0)) % 2), 2, 2);
    }
  },
  reading(pen, looks, tick) {
    pen("#b5433f", -5, -13, 10, 5);
    pen("#fdf8ea", -4, -14, 8, 5);
    pen("#c9bfa5", tick % 12 < 10 ? 0 : -2, -14, 1, 5);
    for (const x of [-6, 4]) pen(looks.skin, x, -11, 2, 2);
  },
  executing(pen, looks) {
    pen(looks.shirt, -5, -12, 10, 2);
    pen(looks.skin, -1, -11, 2, 1);
  },
  thinking(pen, looks, tick) {
    pen(looks.skin, 2, -13, 2, 3);
    pen("#fff", 5, -23, 2, 2);
    pen("#fff", 6, -31, 12, 7);
    pen("#fff", 5, -30, 14, 5);
    for (let dot = 0; dot <= (tick >> 1) % 3; dot++) pen("#8a63d2", 8 + dot * 3, -28, 2, 2);
  },
  working(pen, looks) {
    for (const x of [-4, 2]) pen(looks.skin, x, -10, 2, 2);
  },
  silent(pen, looks) {
    pen(looks.shirt, -6, -11, 12, 2);
    bubble(pen, "z", "#6b7087");
  },
  waiting_input(pen, looks, tick) {
    pen(looks.shirt, -6, -15, 2, 4);
    pen(looks.skin, -7 - (tick % 2), -19 + (tick % 2), 3, 4);
    bubble(pen, "?", "#d07a10");
  },
  waiting_permission(pen, looks, tick) {
    arm(pen, looks, -1, tick % 8 < 3 && tick % 2);
    arm(pen, looks, 1);
    bubble(pen, "!", "#d07a10");
  },
  blocked(pen, looks) {
    for (const side of [-1, 1]) arm(pen, looks, side);
    bubble(pen, "hourglass", "#8a6a3a");
  },
  idle(pen, looks, tick) {
    const sips = tick % 24 < 4;
    arm(pen, looks, -1);
    arm(pen, looks, 1, sips);
    pen("#fff", sips ? 1 : 4, sips ? -15 : -10, 3, 3);
    if (!sips) pen("#fffa", 5 + (tick % 2), -12 - (tick % 3));
  },
  walking(pen, looks) {
    for (const side of [-1, 1]) arm(pen, looks, side);
  },
};

function drawBody(pen, looks, pose, tick) {
  if (pose === "blocked") lap(pen, tick);
  else legs(pen, pose === "walking" ? 1 + (tick % 2) : 0);
  pen(looks.shirt, -3, -12, 6, 7);
  const slumped = (colour, x, y, width, height) => pen(colour, x, y + 2, width, height);
  // At tick 0 the eyes are shut.
  if (pose === "silent") head(slumped, looks, 0);
  else head(pen, looks, tick, pose === "reading" || pose === "editing" ? 1 : 0);
}

/** @param {Pen} pen @param {Figure} figure @param {number} tick */
export function drawStanding(pen, { looks, verb, moving }, tick) {
  const pose = moving ? "walking" : verb;
  drawBody(pen, looks, pose, tick);
  POSES[pose](pen, looks, tick);
}

// A chair and a desk, with whoever sits there.
/** @param {Pen} pen @param {Figure | undefined} sitter @param {number} tick */
export function drawWorkplace(pen, sitter, tick) {
  const seat = (colour, x, y, width, height) => pen(colour, x - 1, y, width, height);
  drawChair(pen);
  if (sitter) drawBody(seat, sitter.looks, sitter.verb, tick);
  drawDesk(pen, sitter?.verb, tick);
  if (sitter) POSES[sitter.verb](seat, sitter.looks, tick);
}

// A sub-agent is half the size, in its parent's colours, under a cap that shows its own verb.
/** @param {Pen} pen @param {Looks} looks @param {string | undefined} verb @param {number} tick */
export function drawHelper(pen, looks, verb, tick) {
  const hop = verb && !["idle", "blocked"].includes(verb) && tick % 4 === 0 ? -1 : 0;
  pen("#0002", 0, 0, 4, 1);
  pen("#3b4062", 0, -2 + hop, 3, 2);
  pen(looks.shirt, 0, -5 + hop, 3, 3);
  pen(looks.skin, 0, -7 + hop, 3, 2);
  pen(VERB_COLOURS[verb ?? ""] ?? INK, 0, -9 + hop, 3, 2);
}
