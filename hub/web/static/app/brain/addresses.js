import { withQuery } from "../api.js";

// view: "edit" or "history"
export const address = (file, view) => withQuery("/brain", { file, view });

// Shows another address in place of this one, so that Back does not return to a finished form or a redirect.
export function replaceWith(next) {
  history.replaceState({}, "", next);
  dispatchEvent(new PopStateEvent("popstate"));
}
