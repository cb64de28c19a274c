// The search box that every page has, and the key that leads to it.
import { withQuery } from "./api.js";
import { h } from "./dom.js";
import { finish } from "./drafts.js";
import { icon } from "./icons.js";

const KEY = "/";
const TAKES_KEYS = "textarea, select, input:not([type=checkbox], [type=radio])";

/** @param {App} app */
export function searchBox(app) {
  // A new search from the results keeps their filters.
  const asked = app.shown.section === "search" ? Object.fromEntries(new URLSearchParams(location.search)) : {};
  const { q = "" } = asked;

  function onsubmit(event) {
    event.preventDefault();
    const { target: form } = event;
    const address = withQuery("/search", { ...asked, q: form.elements.q.value.trim() });
    finish(form);
    // This lets the results take the focus, and puts a phone's keyboard away.
    form.elements.q.blur();
    app.go(address);
  }

  const input = {
    type: "search",
    name: "q",
    value: q,
    dir: "auto",
    maxlength: 500,
    autocomplete: "off",
    placeholder: "Search",
    "aria-label": "Search the hub",
    title: "Search missions and notes",
    "aria-keyshortcuts": KEY,
  };
  return h(
    "form.search-box",
    { key: q, role: "search", "aria-label": "Everything", "data-draft": `search ${q}`, onsubmit },
    icon("search"),
    h("input", input),
    h("kbd", { "aria-hidden": "true" }, KEY),
  );
}

addEventListener("keydown", (event) => {
  // Some keyboards need Shift or AltGr for the key, and Windows reports AltGr as Ctrl with Alt.
  const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  if (event.key !== KEY || isShortcut || /** @type {Element} */ (event.target).matches?.(TAKES_KEYS)) return;
  /** @type {HTMLInputElement | null} */
  const box = document.querySelector(".search-box input");
  if (!box) return;
  event.preventDefault();
  box.focus();
  box.select();
});
