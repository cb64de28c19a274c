// The brain's files, as folders that open.
import { get } from "../api.js";
import { h } from "../dom.js";
import { address } from "./addresses.js";

const STEP = 2000;
// With fewer files than this, every folder starts open.
const FEW = 30;

// Which folders the user has opened or closed, and how many files are listed. Both outlast a move to another note.
const opened = new Map();
let limit = STEP;

// Paths as nested maps; a file is null.
function nested(paths) {
  const top = new Map();
  const enter = (folder, name) => folder.get(name) ?? folder.set(name, new Map()).get(name);
  for (const path of paths) {
    const names = path.split("/");
    names.slice(0, -1).reduce(enter, top).set(names.at(-1), null);
  }
  return top;
}

/** @param {App} app @param {string} [file] */
export function treeOf(app, file) {
  async function read() {
    const { files, next_cursor } = await get("/api/knowledge", { limit });
    return { paths: new Set(files), top: nested(files), hasMore: !!next_cursor };
  }
  /** @param {string} type @param {EventRecord} record */
  const on = (type, record) =>
    type === "knowledge.written" ? record.deleted || !files.value?.paths.has(record.file) : type.startsWith("project.");
  /** @type {Query<{paths: Set<string>, top: Map<string, unknown>, hasMore: boolean}>} */
  const files = app.query(read, { on, pause: 1000 });
  for (const path of opened.keys()) if (file?.startsWith(`${path}/`)) opened.delete(path);

  function branch(folder, prefix) {
    const entry = ([name, inside]) => {
      const path = prefix + name;
      const link = { href: address(path), "aria-current": path === file && "page" };
      if (!inside) return h("li", { key: path }, h("a", link, name));
      const open = opened.get(path) ?? (file?.startsWith(`${path}/`) || files.value.paths.size < FEW);
      const ontoggle = ({ target }) => {
        if (target.open === open) return;
        opened.set(path, target.open);
        app.redraw();
      };
      const contents = open && branch(inside, `${path}/`);
      return h("li", { key: path }, h("details", { open, ontoggle }, h("summary", name), contents));
    };
    return h(
      "ul",
      [...folder].sort(([a, inA], [b, inB]) => Number(!inA) - Number(!inB) || a.localeCompare(b)).map(entry),
    );
  }

  function showMore() {
    limit += STEP;
    files.refresh();
  }

  return {
    isEmpty: () => !files.value.paths.size,
    view() {
      const more = files.value.hasMore && h("button.quiet", { onclick: showMore }, "Show more");
      return h("nav.tree", { "aria-label": "Files" }, branch(files.value.top, ""), more);
    },
  };
}
