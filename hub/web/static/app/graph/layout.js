// Lays missions out one to a row, each below what it depends on, with the edges in lanes beside them. The width is
// bounded whatever the graph's shape, so it fits a phone.
import { isClosed } from "../format.js";

const LANES = 8;

// `lane` has the mission's dot. The others are lanes too: `from` lead into the dot, `through` pass the whole row, and
// `to` carries the mission on to its dependants. `isCut` says that no lane was free for that.
/** @typedef {{task: Mission, lane: number, from: number[], through: number[], to?: number, isCut: boolean}} Row */

/** @param {Mission} task */
const numberOf = (task) => Number(task.id.slice(2));

// Each mission comes straight after its dependencies, which keeps edges short. Those with no edge come last.
/** @param {Mission[]} tasks @param {Map<string, string[]>} dependants */
function inOrder(tasks, dependants) {
  const left = new Map(tasks.map((task) => [task.id, task]));
  /** @type {Mission[]} */
  const ordered = [];
  /** @param {string} id */
  function place(id) {
    const task = left.get(id);
    if (!task) return;
    left.delete(id);
    task.depends_on?.forEach(place);
    ordered.push(task);
  }
  /** @param {Mission} task */
  const rank = (task) => (task.depends_on?.some((id) => dependants.has(id)) ? 0 : 2) + Number(isClosed(task));
  const ends = tasks.filter(({ id }) => !dependants.get(id)?.length);
  for (const { id } of ends.sort((a, b) => rank(a) - rank(b) || numberOf(a) - numberOf(b))) place(id);
  // Lists that were read at different moments can show a cycle, which has no end to start from.
  for (const { id } of tasks) place(id);
  return ordered;
}

/** @param {Mission[]} tasks @returns {Row[]} */
export function layOut(tasks) {
  /** @type {Map<string, string[]>} */
  const dependants = new Map(tasks.map(({ id }) => [id, []]));
  for (const task of tasks) for (const id of task.depends_on ?? []) dependants.get(id)?.push(task.id);

  // For each lane, the missions that it has yet to reach. It is free when there are none.
  /** @type {Set<string>[]} */
  const lanes = Array.from({ length: LANES }, () => new Set());
  /** @param {(ahead: Set<string>) => unknown} test */
  const where = (test) => lanes.flatMap((ahead, at) => (test(ahead) ? at : []));

  return inOrder(tasks, dependants).map((task) => {
    const from = where((ahead) => ahead.delete(task.id));
    const through = where((ahead) => ahead.size);
    const lane = from.find((at) => !lanes[at].size) ?? where((ahead) => !ahead.size)[0] ?? LANES;
    const next = dependants.get(task.id) ?? [];
    if (!next.length) return { task, lane, from, through, isCut: false };
    // Missions with the same dependants share a lane, so a hundred that lead to one need only two.
    const [shared] = where((ahead) => ahead.size === next.length && next.every((id) => ahead.has(id)));
    const to = shared ?? (lane < LANES ? lane : undefined);
    if (to === lane) lanes[lane] = new Set(next);
    return { task, lane, from, through, to, isCut: to === undefined };
  });
}
