import { h } from "./dom.js";
import { words } from "./format.js";

// One of the `changes` of a log line or an audit entry.
/** @param {FieldChange} change */
export function edit({ field, old, new: changed }) {
  const [before, after] = [old, changed].map((value) => [value ?? []].flat().join(", ") || "none");
  if (field !== "body")
    return h("p.edit", `${words(field)}: `, h("del", h("bdi", before)), " → ", h("ins", h("bdi", after)));
  const version = (tag, text) => h(`${tag}.text`, { dir: "auto", tabindex: 0 }, text);
  return h("details.edit", h("summary", "The brief, before and after"), version("del", before), version("ins", after));
}
