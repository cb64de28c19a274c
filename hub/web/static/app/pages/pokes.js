import { call, get } from "../api.js";
import { isAbout } from "../data.js";
import { h } from "../dom.js";
import { finish } from "../drafts.js";
import { count, counted } from "../format.js";
import { oneProject } from "../project-pickers.js";
import { action, badge, dangerous, drawer, empty, field, heading, table, time } from "../widgets.js";

// Deliveries emit no events, so the page polls.
const POLL_MS = 3000;
const FAILURES_SHOWN = 20;
const DRAFT = "new poke";

// Keeps a field out of the saved draft. It is for the secret, and for the address, which often contains a secret.
const NOT_DRAFTED = { autocomplete: "off", oninput: (event) => event.stopPropagation() };

/** @param {Poke} poke */
function health(poke) {
  if (poke.disabled) return badge("failed", "disabled");
  if (poke.last_error_at && poke.last_error_at > (poke.last_success ?? "")) return badge("blocked", "failing");
  return poke.last_success ? badge("done", "healthy") : badge("queued", "not rung yet");
}

// The list of failures is long, so it is read only when there are new ones.
/** @typedef {{list: Poke[], gaveUp: string, failures: PokeFailure[]}} Pokes */
/** @param {Pokes | undefined} before @returns {Promise<Pokes>} */
async function read(before) {
  const { pokes: list } = await get("/api/pokes");
  const gaveUp = list.map((poke) => poke.gave_up).join();
  const { failures } = before?.gaveUp === gaveUp ? before : await get("/api/pokes/failures");
  return { list, gaveUp, failures: failures.slice(0, FAILURES_SHOWN) };
}

/** @param {App} app @param {Poke} poke */
function row(app, poke) {
  const ring = action(app, async () => {
    await call("POST", `/api/pokes/${poke.id}/test`);
    app.tell("A test poke is on its way.");
  });
  const remove = () => call("DELETE", `/api/pokes/${poke.id}`);
  const dropped = `${counted(poke.backlog, "waiting delivery", "waiting deliveries")} will be dropped.`;
  const question = `Delete the subscription of ${poke.label ?? poke.url}?\n\nIt will get no more pokes. ${dropped}`;
  const filter = Object.entries(poke.filter).map(([name, value]) => `${name}=${value}`);
  const heard = [...(poke.events.length ? poke.events : ["all events"]), ...filter];
  const givenUp = poke.gave_up ? `, ${count(poke.gave_up)} given up` : "";
  return [
    poke.id,
    h("div.lines", h("span.strong", poke.label ?? poke.url), h("span.muted", poke.label ? poke.url : poke.id)),
    h(
      "div.chips",
      heard.map((word) => h("span.chip", word)),
    ),
    h(
      "div.lines",
      health(poke),
      poke.last_error && h("span.muted", poke.last_error, ", ", poke.last_error_at && time(poke.last_error_at)),
    ),
    `${count(poke.delivered)} sent, ${count(poke.backlog)} waiting${givenUp}`,
    poke.last_success && time(poke.last_success),
    h(
      "div.buttons",
      h("button.quiet", { onclick: ring, "data-steady": true }, "Test"),
      !poke.declared && dangerous(app, "Delete", question, remove),
    ),
  ];
}

/** @param {PokeFailure} failure @param {number} at */
const failureRow = ({ event, about, error, ts }, at) => [at, event, about, error, time(ts)];

/** @param {App} app */
export default function pokes(app) {
  /** @type {Query<Pokes>} */
  const state = app.query(() => read(state.value), { on: isAbout("project"), every: POLL_MS });
  const projectPicker = oneProject(app, DRAFT);

  const subscribe = action(app, async ({ project, ...values }, form) => {
    await call("POST", "/api/pokes", { ...values, filter: project ? { project } : {} });
    finish(form);
  });

  const address = { name: "url", type: "url", required: true, placeholder: "https://…", ...NOT_DRAFTED };
  const form = () =>
    h(
      "form.panel.fields",
      { onsubmit: subscribe, "data-draft": DRAFT },
      field("Address", h("input", address), "double"),
      field("Label", h("input", { name: "label", placeholder: "Optional" })),
      field("Events", h("input", { name: "events", value: "task.review, task.blocked" })),
      projectPicker(),
      field("Signing secret", h("input", { name: "secret", placeholder: "whsec_…", ...NOT_DRAFTED })),
      h("div.buttons.whole", h("button.primary", "Subscribe")),
    );

  function view() {
    const { list, failures } = state.value;
    return h(
      "div.page",
      heading("Pokes"),
      drawer("New subscription", form()),
      list.length
        ? table(
            ["Receiver", "Hears", "Health", "Deliveries", "Last success", ""],
            list.map((poke) => row(app, poke)),
          )
        : empty("No subscriptions", h("p", "A poke is a webhook that wakes a runtime when work changes hands.")),
      failures.length > 0 &&
        h("section", h("h2", "Given up"), table(["Event", "About", "Why", "When"], failures.map(failureRow))),
    );
  }

  return { title: "Pokes", view };
}
