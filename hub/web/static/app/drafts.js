// What has been typed or chosen in a form with a `data-draft` name. It outlives the form's elements, so it survives
// reordering, navigation and a reload. It is kept for this tab only, until the form is finished or the user signs out.
// A control that was never touched is not in the draft, and goes on showing the hub's current value.
import { kept } from "./kept.js";

const slot = (name) => `draft ${name}`;

// The values of the controls that were touched, by name; a checkbox is true or false. Undefined if there are none.
/** @param {string} name */
export const draft = (name) => JSON.parse(kept.get(slot(name)) ?? "null") ?? undefined;

// The names of the drafts that start with `prefix`, with the prefix removed.
/** @param {string} prefix */
export const draftsUnder = (prefix) =>
  kept.keys().flatMap((key) => (key.startsWith(slot(prefix)) ? [key.slice(slot(prefix).length)] : []));

/** @param {string} name @param {Fields} values */
export function addToDraft(name, values) {
  kept.set(slot(name), JSON.stringify({ ...draft(name), ...values }));
}

addEventListener("input", (event) => {
  const target = /** @type {HTMLInputElement} */ (event.target);
  const name = target.form?.dataset.draft;
  if (!name || !target.name || target.type === "password") return;
  addToDraft(name, { [target.name]: target.type === "checkbox" ? target.checked : target.value });
  target.isRestored = true;
});

function restore(control, value) {
  if (control.type === "checkbox") control.checked = value;
  else if (control.type === "radio") control.checked = control.value === value;
  // A select's options may not have loaded yet. Returning false has the next redraw try again.
  else if (control.options && ![...control.options].some((option) => option.value === value)) return false;
  else control.value = value;
  return true;
}

// Called after each redraw. A drawer with a draft in it opens.
/** @param {Element} root */
export function restoreDrafts(root) {
  for (const form of /** @type {NodeListOf<HTMLFormElement>} */ (root.querySelectorAll("form[data-draft]"))) {
    const controls = /** @type {HTMLInputElement[]} */ ([...form.elements]);
    const fresh = controls.filter((control) => control.name && !control.isRestored);
    const values = fresh.length ? (draft(form.dataset.draft ?? "") ?? {}) : {};
    for (const control of fresh) {
      control.isRestored = !(control.name in values) || restore(control, values[control.name]);
      if (control.name in values) form.closest("details.drawer")?.setAttribute("open", "");
    }
  }
}

// The touched values that differ from what the hub has, for a form that edits `record`.
/** @param {HTMLFormElement} form @param {object} record */
export function changes(form, record) {
  const isSame = (value, stored) => (typeof value === "boolean" ? value === !!stored : value === String(stored ?? ""));
  return Object.fromEntries(
    Object.entries(draft(form.dataset.draft ?? "") ?? {}).filter(([name, value]) => !isSame(value, record[name])),
  );
}

// Drops a form's draft, resets it and closes its drawer. Call it once the form has been sent or cancelled.
/** @param {HTMLFormElement} form */
export function finish(form) {
  if (form.dataset.draft) kept.delete(slot(form.dataset.draft));
  form.reset();
  form.closest("details.drawer")?.removeAttribute("open");
}
