import { get, throttled, withQuery } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { markdown } from "../markdown.js";
import { action, empty, heading, person, time } from "../parts.js";

const STEP = 2000;
// A commit follows its write, and has no event of its own.
const COMMIT_MS = 1500;

const address = (file) => withQuery("/brain", { file });

// Paths as nested maps; a file is null.
function tree(paths) {
  const top = new Map();
  for (const path of paths) {
    const names = path.split("/");
    const folder = names.slice(0, -1).reduce((inside, name) => inside.get(name) ?? inside.set(name, new Map()).get(name), top);
    folder.set(names.at(-1), null);
  }
  return top;
}

export default function brain(app) {
  const file = new URLSearchParams(location.search).get("file");
  const opened = new Map();
  let paths, cursor, note, status, results;

  const isText = /\.(md|txt|json|csv)$/i.test(file);
  const raw = withQuery("/api/knowledge", { file, raw: 1 });

  async function readNote() {
    if (isText) note = await get("/api/knowledge", { file }).catch((error) => ({ problem: error.message }));
    app.redraw();
  }
  async function readStatus() {
    if (!app.me.walled) status = await get("/api/knowledge/status");
    app.redraw();
  }
  async function list(from) {
    const page = await get("/api/knowledge", { limit: STEP, cursor: from });
    paths = new Set([...(from ? paths : []), ...page.files]);
    cursor = page.next_cursor;
  }
  const refreshNote = throttled(500, readNote);
  const refreshStatus = throttled(COMMIT_MS, readStatus);
  const relist = throttled(1000, () => list().then(app.redraw));

  const search = action(app, async ({ q }) => {
    results = q.trim() ? (await get("/api/knowledge/search", { q, k: 20 })).results : null;
  });

  // A note's relative links lead to other notes.
  function follow(event) {
    const target = event.target.closest("a")?.getAttribute("href");
    if (!target || /^([a-z][a-z0-9+.-]*:|\/|#)/i.test(target)) return;
    event.preventDefault();
    const base = `${location.origin}/${file.split("/").map(encodeURIComponent).join("/")}`;
    app.go(address(decodeURIComponent(new URL(target, base).pathname.slice(1))));
  }

  function branch(folder, prefix) {
    const entries = [...folder].sort(([a, inA], [b, inB]) => !inA - !inB || a.localeCompare(b));
    const entry = ([name, inside]) => {
      const path = prefix + name;
      if (!inside) return h("li", { key: path }, h("a", { href: address(path), "aria-current": path === file && "page" }, name));
      const open = opened.get(path) ?? (file?.startsWith(`${path}/`) || paths.size < 30);
      const ontoggle = ({ target }) => app.redraw(opened.set(path, target.open));
      return h("li", { key: path }, h("details", { open, ontoggle }, h("summary", name), open && branch(inside, `${path}/`)));
    };
    return h("ul", entries.map(entry));
  }

  function content() {
    if (note?.problem) return h("p.notice", note.problem);
    if (note) return /\.md$/i.test(file) ? markdown(app, note.content, { onclick: follow }) : h("pre", { tabindex: 0 }, note.content);
    return /\.pdf$/i.test(file) ? h("a", { href: raw, download: file.split("/").at(-1) }, "Download this PDF") : h("img", { src: raw, alt: file });
  }

  function main() {
    const hit = (found) =>
      h("li", h("p.facts", h("a", { href: address(found.file) }, found.file), found.heading && h("strong", found.heading)), h("p.clamp", found.text));
    const commit = (each) => h("li", { key: each.hash }, h("p.facts", person(each.author), h("code", each.hash), time(each.date)), h("p", each.message));
    if (results) return results.length ? h("ol.timeline", { "aria-label": "Results" }, results.map(hit)) : empty("Nothing matches");
    if (file) return h("article.panel.note", h("p.facts", h("code", file)), content());
    if (!status?.recent.length) return empty(paths.size ? "Choose a file" : "The brain is empty", h("p", "What agents learn is kept here, as markdown in git."));
    return h("section", h("h2", "Recent commits"), h("ol.timeline", status.recent.map(commit)));
  }

  return {
    title: file ?? "Brain",
    load: () => Promise.all([list(), readNote(), readStatus()]),

    on(type, record) {
      if (type === "project.renamed" && record.from) relist();
      if (type !== "knowledge.written") return false;
      if (record.deleted) paths.delete(record.file);
      else paths.add(record.file);
      if (record.file === file) refreshNote();
      setTimeout(refreshStatus, COMMIT_MS);
      return true;
    },

    view: () =>
      h(
        "div.page",
        heading(
          "Brain",
          status && h("span.muted", `${count(status.files)} files`),
          h("form", { onsubmit: search, role: "search" }, h("input", { type: "search", name: "q", placeholder: "Search the brain", "aria-label": "Search the brain" })),
        ),
        [status?.problem, status?.push_problem].map((problem) => problem && h("p.notice", problem)),
        h(
          "div.browser",
          h("nav.tree", { "aria-label": "Files" }, branch(tree(paths), ""), cursor && h("button.quiet", { onclick: action(app, () => list(cursor)) }, "Show more")),
          main(),
        ),
      ),
  };
}
