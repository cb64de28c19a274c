import { get } from "../api.js";
import { isAbout } from "../data.js";
import { h } from "../dom.js";
import { marked } from "../marked.js";
import { address } from "./addresses.js";

/** @param {string} q @param {number} k @param {string} [project] */
export const searchBrain = (q, k, project) => get("/api/knowledge/search", { q, k, project });

// The options of a query that searches the brain.
export const WHEN_NOTES_CHANGE = { on: isAbout("knowledge", "project"), pause: 5000 };

/** @param {Passage} passage @param {string} q */
export function passage({ file, heading, text }, q) {
  const href = address(file) + (heading ? `#${encodeURIComponent(heading)}` : "");
  return h(
    "li",
    h("p.facts", h("a", { href }, file), heading && h("strong", { dir: "auto" }, heading)),
    h("p.clamp", { dir: "auto" }, marked(text, q)),
  );
}
