import { h } from "./dom.js";
import { count } from "./format.js";

const STEP = 10;
const HEIGHT = 44;

// One bar for each of the last 24 hours.
/** @param {Hour[]} hours @param {"done" | "queued"} measure @param {string} title @param {number} figure */
export function bars(hours, measure, title, figure) {
  const most = Math.max(1, ...hours.map((hour) => hour[measure] ?? 0));
  const bar = (hour, at) => {
    const height = Math.max(1, (HEIGHT * (hour[measure] ?? 0)) / most);
    const when = new Date(hour.ts).toLocaleTimeString([], { timeStyle: "short" });
    const label = `${when}: ${hour[measure] ?? "not measured"}`;
    const shape = {
      x: at * STEP,
      y: HEIGHT - height,
      width: STEP - 2,
      height,
      rx: 1,
      class: hour[measure] ? measure : "none",
    };
    return h("rect", shape, h("title", label));
  };
  const plot = { viewBox: `0 0 ${hours.length * STEP - 2} ${HEIGHT}`, preserveAspectRatio: "none", role: "img" };
  return h(
    "figure.chart",
    h("figcaption", h("span.muted", title), h("strong", count(figure))),
    h("svg", { ...plot, "aria-label": `${title}, by the hour; at most ${most}` }, hours.map(bar)),
    h("div.axis", h("span", "24 h ago"), h("span", "now")),
  );
}
