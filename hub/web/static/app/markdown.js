// Markdown is rendered by the hub, which is the one place that knows what is safe. Until then it shows as text.
import { request } from "./api.js";
import { h } from "./dom.js";

const BATCH_LENGTH = 250_000;
const REMEMBERED = 2000;

const rendered = new Map();
const waiting = [];

async function renderWaiting(app) {
  let length = 0;
  const fits = (text, at) => at < 1000 && (length += text.length) <= BATCH_LENGTH;
  const cut = waiting.findIndex((text, at) => !fits(text, at));
  const texts = waiting.splice(0, cut < 0 ? waiting.length : cut);
  if (waiting.length) queueMicrotask(() => renderWaiting(app));
  const reply = await request("POST", "/api/markdown", { texts }).catch(() => null);
  texts.forEach((text, at) => (reply ? rendered.set(text, reply.html[at]) : rendered.delete(text)));
  app.redraw();
}

export function markdown(app, text, props = {}) {
  if (!text?.trim()) return null;
  if (!rendered.has(text) && text.length <= BATCH_LENGTH) {
    if (rendered.size >= REMEMBERED) rendered.delete(rendered.keys().next().value);
    rendered.set(text, null);
    if (waiting.push(text) === 1) queueMicrotask(() => renderWaiting(app));
  }
  const html = rendered.get(text);
  return html ? h("div.prose", { dir: "auto", html, ...props }) : h("p.text", { dir: "auto" }, text);
}
