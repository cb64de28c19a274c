// A mission's output. It is always shown as text.
import { h } from "./dom.js";
import { badge } from "./widgets.js";

/** @param {FullMission} task */
export function result({ result: value, result_outdated: isOutdated }) {
  if (value === undefined) return null;
  const isText = typeof value === "string";
  return h(
    "section.result",
    h("h2", "Result", isOutdated && badge("blocked", "outdated")),
    isOutdated && h("p.muted", "It was given before the mission last failed, was sent back or was reopened."),
    h(
      "pre",
      { class: isText && "words", dir: isText && "auto", tabindex: 0 },
      isText ? value : JSON.stringify(value, null, 2),
    ),
  );
}
