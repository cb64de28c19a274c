// A chart for each measure, with a bar for each step.
import { h } from "../dom.js";
import { MEASURES, shown } from "./measures.js";

const STEP = 10;
const HEIGHT = 96;
// A few steps are drawn no wider than this many would be.
const FEWEST = 7;

/** @param {Measure} measure @param {Figures} total @param {Step[]} steps @param {string} unit */
function chart(measure, total, steps, unit) {
  const values = steps.map((step) => measure.of(step) ?? 0);
  const most = Math.max(0, ...values);
  const peak = steps[values.indexOf(most)];
  const width = STEP * Math.min(1, steps.length / FEWEST) * (steps.length > 100 ? 1 : 0.8);
  /** @param {Step} step @param {number} at */
  const bar = (step, at) => {
    const height = values[at] ? Math.max(2, (HEIGHT * values[at]) / most) : 1;
    const x = at * STEP;
    return h(
      "g",
      h("title", `${step.label}: ${shown(measure, step)}`),
      h("rect.slot", { x, width: STEP, height: HEIGHT }),
      h("rect", { x: x + (STEP - width) / 2, y: HEIGHT - height, width, height, class: values[at] ? "bar" : "none" }),
    );
  };
  const summary = most ? `at most ${measure.inWords(most)} (${peak.label})` : "none";
  const plot = { viewBox: `0 0 ${steps.length * STEP} ${HEIGHT}`, preserveAspectRatio: "none", role: "img" };
  return h(
    "figure.chart.panel",
    { class: `measure-${measure.name}` },
    h(
      "figcaption",
      h("span.muted", measure.label, measure.isMean && ", on average"),
      h("strong", shown(measure, total)),
    ),
    h("div.axis.peak", { "aria-hidden": "true" }, most ? `max ${measure.inWords(most)}` : "\u00a0"),
    h("svg", { ...plot, "aria-label": `${measure.label}, by the ${unit}: ${summary}` }, steps.map(bar)),
    h("div.axis", h("span", steps[0]?.short), steps.length > 1 && h("span", steps.at(-1)?.short)),
  );
}

/** @param {Insights} insights @param {Step[]} steps */
export const charts = ({ total, step }, steps) =>
  h(
    "div.charts",
    MEASURES.map((measure) => chart(measure, total, steps, step)),
  );
