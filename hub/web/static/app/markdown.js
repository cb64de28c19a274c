// Markdown is rendered by the hub, which is the one place that knows what is safe and where links and images lead.
// Until then it shows as text. Each page renders through one query, so a failed render is retried like any other read.
import { Refusal, request } from "./api.js";
import { isAbout } from "./data.js";
import { h } from "./dom.js";

const BATCH_LENGTH = 250_000;
const BATCH_TEXTS = 1000;
const REMEMBERED = 2000;

// Text -> {html, namesImages}. It is kept across pages, so that going back to one does not flash raw markdown.
const remembered = new Map();
const renderers = new WeakMap();

// Whether an event may change which image a path refers to.
export const movesImages = isAbout("knowledge", "project");

function* batches(texts) {
  let batch = [];
  let length = 0;
  for (const text of texts) {
    if (batch.length === BATCH_TEXTS || length + text.length > BATCH_LENGTH) {
      yield batch;
      [batch, length] = [[], 0];
    }
    batch.push(text);
    length += text.length;
  }
  if (batch.length) yield batch;
}

// What the hub refuses to render has no `html`, and stays text. `file` is given for a note in the brain.
/** @param {string[]} texts @param {string} [file] @returns {Promise<{html?: string, namesImages?: boolean}[]>} */
export async function render(texts, file) {
  try {
    const reply = await request("POST", "/api/markdown", { texts, file });
    return reply.html.map((html, at) => ({ html, namesImages: reply.names_images[at] }));
  } catch (refusal) {
    if (refusal instanceof Refusal && (refusal.isPassing || refusal.status === 401)) throw refusal;
    return texts.map(() => ({}));
  }
}

/** @param {App} app */
function renderer(app) {
  const shown = new Map();
  // The texts that the page has drawn since the last read. The others are forgotten, since a page may stay open for
  // days.
  const drawn = new Set();
  async function read() {
    for (const text of drawn.size ? shown.keys() : []) if (!drawn.has(text)) shown.delete(text);
    drawn.clear();
    const due = [...shown.keys()].filter((text) => !shown.get(text) || shown.get(text).namesImages);
    for (const texts of batches(due)) {
      (await render(texts)).forEach((result, at) => {
        shown.set(texts[at], result);
        remembered.set(texts[at], result);
        if (remembered.size > REMEMBERED) remembered.delete(remembered.keys().next().value);
      });
    }
    return shown;
  }
  return { shown, drawn, query: app.query(read, { on: movesImages, pause: 1000, isOptional: true }) };
}

/** @param {string} html @param {Props} [props] */
export const prose = (html, props) => h("div.prose", { dir: "auto", html, ...props });

/** @param {App} app @param {string | undefined} text @param {Props} props */
export function markdown(app, text, props = {}) {
  if (!text?.trim()) return null;
  if (!renderers.has(app.shown)) renderers.set(app.shown, renderer(app));
  const { shown, drawn, query } = renderers.get(app.shown);
  drawn.add(text);
  if (!shown.has(text) && text.length <= BATCH_LENGTH) {
    // Remembered HTML is not reused if it has images, because one of them may have been replaced since.
    const known = remembered.get(text);
    shown.set(text, known?.namesImages ? undefined : known);
    if (!shown.get(text)) query.refresh();
  }
  const html = shown.get(text)?.html;
  return html ? prose(html, props) : h("p.text", { dir: "auto" }, text);
}
