// Who checks a mission before it closes, in plain words. To the hub that is `gate` and `require_review` together.
import { select } from "./widgets.js";

const CHECKS = {
  boss: { label: "The boss reviews it", fields: { gate: "boss", require_review: true } },
  critic: { label: "A critic reviews it", fields: { gate: "critic", require_review: true } },
  nobody: { label: "The agent closes it, unreviewed", fields: { require_review: false } },
  project: { label: "As its project requires", fields: {} },
};

/** @param {Mission} task */
export const checkOf = (task) => (task.require_review || task.status === "review" ? task.gate : "nobody");
/** @param {Mission} task */
export const checkInWords = (task) => CHECKS[checkOf(task)].label;
/** @param {string} check */
export const checkFields = (check) => CHECKS[check]?.fields;

/** @param {Props} props @param {string} chosen @param {string[]} choices */
export function checkPicker(props, chosen, choices) {
  return select(
    { name: "check", ...props },
    choices.map((check) => [check, CHECKS[check].label]),
    chosen,
  );
}
