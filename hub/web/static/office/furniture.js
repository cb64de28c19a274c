// The room and what stands in it, drawn from rectangles.
import { WALL } from "./plan.js";

export const THEMES = {
  light: {
    wall: "#e6e2f0",
    trim: "#b9b2cf",
    floor: "#e7d3b3",
    seam: "#dcc5a1",
    rug: "#b7c9c3",
    rugEdge: "#9db5ad",
    sky: "#bfe2f7",
    board: "#fbfbfd",
  },
  dark: {
    wall: "#2b2d44",
    trim: "#1d1e30",
    floor: "#4a3f42",
    seam: "#41373b",
    rug: "#33494e",
    rugEdge: "#2a3d42",
    sky: "#1a2350",
    board: "#c9ccdb",
  },
};
export const INK = "#262738";
const WOOD = "#b07f4f";
const DARK_WOOD = "#7d5634";

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

// Gives a pen: a function that fills a rectangle, placed relative to (left, top).
/** @param {CanvasRenderingContext2D} context @param {number} left @param {number} top @returns {Pen} */
export function penAt(context, left, top) {
  return (colour, x, y, width = 1, height = 1) => {
    context.fillStyle = colour;
    context.fillRect(Math.round(left) + x, Math.round(top) + y, width, height);
  };
}

function framed(pen, { x, y, width, height }, frame, fill) {
  pen("#0002", x, y + height + 1, width + 1, 1);
  pen(frame, x - 1, y - 1, width + 2, height + 2);
  pen(fill, x, y, width, height);
}

function plant(pen) {
  pen("#0002", -4, 0, 9, 1);
  pen("#b9664a", -3, -5, 7, 5);
  pen("#cf7c5c", -4, -6, 9, 2);
  for (const [x, y, height] of [
    [-4, -12, 4],
    [-2, -15, 9],
    [0, -17, 11],
    [2, -14, 8],
    [4, -11, 3],
  ]) {
    pen(x % 4 ? "#3c8a57" : "#56a86c", x, y, 2, height);
  }
}

/** @param {Pen} pen @param {number} x @param {Theme} theme */
function windowPane(pen, x, theme) {
  framed(pen, { x, y: 14, width: 25, height: 28 }, theme.trim, theme.sky);
  pen("#fffa", x + 3, 20, 6, 2);
  pen("#fffa", x + 5, 18, 3, 2);
  pen(theme.trim, x + 12, 14, 1, 28);
  pen(theme.trim, x, 27, 25, 1);
}

function door(pen, { x, y, width, height }) {
  pen(DARK_WOOD, x - 2, y - 2, width + 4, height + 2);
  pen("#a06a3c", x, y, width, height);
  pen("#f3dc9a", x + 4, y + 4, width - 8, 12);
  pen("#fff8", x + 5, y + 5, 3, 10);
  pen("#8e5c33", x + 4, y + 22, width - 8, 13);
  pen("#f2c94c", x + width - 4, y + 19, 2, 2);
}

function coffeeMachine(pen) {
  pen("#0002", 0, 26, 29, 1);
  pen(DARK_WOOD, 0, 16, 28, 10);
  pen("#d9d4cc", -1, 14, 30, 2);
  pen("#5f4026", 13, 17, 1, 9);
  pen("#50546a", 3, 0, 13, 14);
  pen(INK, 5, 6, 9, 7);
  pen("#e2574c", 5, 2, 2, 2);
  pen("#9ad6a8", 9, 2, 5, 2);
  pen("#fff", 8, 10, 3, 3);
  for (const x of [19, 23]) pen("#f4f1ea", x, 11, 3, 3);
}

// Everything that never moves.
/** @param {CanvasRenderingContext2D} context @param {Plan} plan @param {Theme} theme */
export function drawRoom(context, plan, theme) {
  const pen = penAt(context, 0, 0);
  pen(theme.floor, 0, 0, plan.width, plan.height);
  for (let y = WALL + 7, row = 0; y < plan.height + 8; y += 8, row++) {
    pen(theme.seam, 0, y, plan.width, 1);
    for (let x = (row * 19) % 48; x < plan.width; x += 48) pen(theme.seam, x, y - 7, 1, 7);
  }
  pen(theme.wall, 0, 0, plan.width, WALL);
  pen(theme.trim, 0, WALL - 4, plan.width, 4);
  pen("#0002", 0, WALL, plan.width, 2);

  for (let x = plan.whiteboard.x - 40; x > 6; x -= 44) windowPane(pen, x, theme);
  for (let x = plan.shipped.x + plan.shipped.width + 15; x < plan.width - 30; x += 44) windowPane(pen, x, theme);
  framed(pen, plan.whiteboard, "#8f93a8", theme.board);
  framed(pen, plan.shipped, DARK_WOOD, "#c99c66");
  framed(pen, plan.tray, DARK_WOOD, "#96694a");
  door(pen, plan.doorway);
  for (const x of [8, plan.width - 9]) plant(penAt(context, x, WALL + 6));

  const { bench, coffee } = plan;
  const rug = { x: coffee.x + 3, y: coffee.y + 12, width: coffee.width + 34, height: coffee.height - 13 };
  pen(theme.rugEdge, rug.x, rug.y, rug.width, rug.height);
  pen(theme.rug, rug.x + 2, rug.y + 2, rug.width - 4, rug.height - 4);
  coffeeMachine(penAt(context, plan.machine.x, plan.machine.y));
  for (let row = 0; row < bench.rows; row++) {
    const seat = penAt(context, bench.x + 3, bench.at(row * bench.columns).y);
    const width = bench.width - 6;
    seat("#0002", 0, 0, width, 1);
    for (const x of [2, width - 4]) seat(DARK_WOOD, x, -14, 2, 14);
    for (const y of [-13, -9]) seat(WOOD, 0, y, width, 3);
    seat("#c8965f", 0, -5, width, 3);
  }
}

/** @param {Pen} pen */
export function drawChair(pen) {
  pen("#474b63", -7, -18, 11, 12);
  pen("#565b77", -6, -19, 9, 1);
}

const SCREENS = {
  silent: (pen) => pen("#3a3d52", 0, 0, 9, 6),
  editing(pen, tick) {
    pen("#f4f6ff", 0, 0, 9, 6);
    const typed = tick % 18;
    for (let line = 0; line < 3; line++)
      pen("#6d74e0", 1, line * 2, Math.max(0, Math.min(7 - line, typed - line * 6)), 1);
  },
  executing(pen, tick) {
    pen(tick % 3 ? "#0b1510" : "#17402a", 0, 0, 9, 6);
    for (let line = 0; line < 3; line++) pen("#5df28c", 1, line * 2, 2 + (((tick + line) * 7) % 6), 1);
  },
};

// Call it after drawing whoever sits at the desk, so that the desk is in front.
/** @param {Pen} pen @param {string | undefined} verb @param {number} tick */
export function drawDesk(pen, verb, tick) {
  pen("#0002", -16, 0, 33, 1);
  for (const x of [-15, 13]) pen(DARK_WOOD, x, -5, 2, 5);
  pen(DARK_WOOD, -15, -6, 30, 3);
  pen("#d2a56e", -16, -9, 32, 2);
  pen(WOOD, -16, -7, 32, 2);
  pen(INK, 5, -19, 11, 8);
  pen("#6b7087", 9, -11, 3, 2);
  const screen = (colour, x, y, width, height) => pen(colour, 6 + x, -18 + y, width, height);
  (SCREENS[verb ?? ""] ?? (() => screen(verb ? "#8fa6cf" : "#3a3d52", 0, 0, 9, 6)))(screen, tick);
  pen("#dfe2ec", -5, -9, 8, 1);
}

const NOTE_COLOURS = { whiteboard: "#ffd95e", held: "#8fd0ff", critic: "#b9a8ff", door: "#f2555a", shipped: "#7fdca4" };

/** @param {Pen} pen @param {string} kind */
export function drawNote(pen, kind) {
  pen("#0003", 1, 1, 7, 7);
  pen(NOTE_COLOURS[kind], 0, 0, 7, 7);
  if (kind === "shipped")
    for (const [x, y] of [
      [1, 3],
      [2, 4],
      [3, 3],
      [4, 2],
      [5, 1],
    ])
      pen("#1e6b41", x, y + 1);
  else if (kind === "door")
    for (const [y, height] of [
      [1, 3],
      [5, 1],
    ])
      pen("#fff", 3, y, 1, height);
  else
    for (const [y, width] of [
      [2, 5],
      [4, 3],
    ])
      pen("#0005", 1, y, width, 1);
}
