// Where everything is, in the office's own pixels. The floor grows with the number of agents.

export const CELL = { width: 40, height: 48 };
export const WALL = 58;
export const NOTE = { width: 7, height: 7 };
export const NOTES_ON_A_DESK = 3;
export const HELPERS_SHOWN = 6;
const MARGIN = 6;
// The room under an agent's feet for its name.
const TAG = 15;

export const PLACES = {
  editing: "desk",
  reading: "desk",
  executing: "desk",
  thinking: "desk",
  working: "desk",
  silent: "desk",
  gone: "desk",
  waiting_input: "desk",
  waiting_permission: "door",
  blocked: "bench",
  idle: "coffee",
};

/** @param {number} pixels @param {number} agents */
export function scaleFor(pixels, agents) {
  const wanted = agents <= 12 ? 4 : agents <= 48 ? 3 : 2;
  return Math.max(2, Math.min(wanted, Math.floor(pixels / 280)));
}

// A grid of cells. `at(n)` is the point on the floor where the nth stands.
function area(x, y, columns, size, fill = (column) => column) {
  const rows = Math.max(1, Math.ceil(size / columns));
  return {
    x,
    y,
    columns,
    rows,
    width: columns * CELL.width,
    height: rows * CELL.height,
    at: (n) => ({
      x: x + (fill(n % columns) + 0.5) * CELL.width,
      y: y + (Math.floor(n / columns) + 1) * CELL.height - TAG,
    }),
  };
}

// Where the nth note on a desk lies. Notes do not overlap, so a click always opens the one under the pointer.
/** @param {Point} desk @param {number} n */
export const onDesk = (desk, n) => ({ x: desk.x - 17, y: desk.y - 16 - n * (NOTE.height + 1) });

// A rectangle on the wall that holds notes.
function pinboard(x, y, width, height) {
  const columns = Math.floor((width - 3) / (NOTE.width + 2));
  const inset = (width - columns * (NOTE.width + 2) + 2) / 2;
  return {
    x,
    y,
    width,
    height,
    room: columns * Math.floor((height - 3) / (NOTE.height + 2)),
    at: (n) => ({
      x: x + inset + (n % columns) * (NOTE.width + 2),
      y: y + 3 + Math.floor(n / columns) * (NOTE.height + 2),
    }),
  };
}

// sizes: how many need a place at the door, the desks, the bench and the coffee machine
/** @param {number} width @param {Record<"door" | "desk" | "bench" | "coffee", number>} sizes */
export function plan(width, sizes) {
  const columns = Math.floor((width - 2 * MARGIN) / CELL.width);
  const left = Math.floor((width - columns * CELL.width) / 2);
  const middle = Math.round(width / 2);
  const trayWidth = width < 400 ? 23 : 59;
  const boardWidth = Math.min(120, middle - 17 - trayWidth);

  // The queue at the door forms from the middle outwards.
  const outwards = (n) => Math.floor((columns - 1) / 2) + (n % 2 ? (n + 1) / 2 : -n / 2);
  const door = area(left, WALL - 14, columns, sizes.door, outwards);
  const deskColumns = Math.min(
    columns,
    Math.max(3, Math.ceil(sizes.desk / Math.ceil(Math.max(1, sizes.desk) / columns))),
  );
  const desk = area(
    left + ((columns - deskColumns) * CELL.width) / 2,
    door.y + door.height + 2,
    deskColumns,
    Math.max(3, sizes.desk),
  );

  // The last column is the coffee machine's. The rest is shared out by need.
  const share = (sizes.bench + 1) / (sizes.bench + sizes.coffee + 2);
  const benchColumns = Math.max(1, Math.min(columns - 2, Math.round((columns - 1) * share), Math.max(2, sizes.bench)));
  const y = desk.y + desk.height + 8;
  const bench = area(left, y, benchColumns, sizes.bench);
  const coffeeColumns = Math.min(columns - 1 - benchColumns, Math.max(2, sizes.coffee));
  const coffee = area(
    left + (columns - 1 - coffeeColumns) * CELL.width,
    y,
    coffeeColumns,
    sizes.coffee,
    (n) => coffeeColumns - 1 - n,
  );

  return {
    width,
    height: y + Math.max(bench.height, coffee.height) + 4,
    door,
    desk,
    bench,
    coffee,
    machine: { x: coffee.x + coffee.width + 6, y: y + 4 },
    doorway: { x: middle - 24, y: WALL - 40, width: 22, height: 40 },
    tray: pinboard(middle + 2, 19, trayWidth, 31),
    whiteboard: pinboard(middle - 32 - boardWidth, 16, boardWidth, 31),
    shipped: pinboard(middle + 9 + trayWidth, 16, boardWidth, 31),
  };
}
