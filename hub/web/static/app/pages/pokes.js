import { call, get, throttled } from "../api.js";
import { h } from "../dom.js";
import { finish } from "../drafts.js";
import { count } from "../format.js";
import { action, badge, dangerous, drawer, empty, field, heading, table, time } from "../parts.js";

// Deliveries have no events.
const POLL_MS = 3000;

function health(poke) {
  if (poke.disabled) return badge("failed", "disabled");
  if (poke.last_error_at > (poke.last_success ?? "")) return badge("blocked", "failing");
  return poke.last_success ? badge("done", "healthy") : badge("queued", "not rung yet");
}

export default function pokes(app) {
  let list, failures;

  async function read() {
    list = (await get("/api/pokes")).pokes;
    const gaveUp = list.reduce((sum, poke) => sum + poke.gave_up, 0);
    if (failures?.gaveUp !== gaveUp) failures = { gaveUp, latest: (await get("/api/pokes/failures")).failures.slice(0, 20) };
    app.redraw();
  }
  const timer = setInterval(throttled(POLL_MS / 2, () => list && read()), POLL_MS);

  const subscribe = action(app, async (values, form) => {
    await call("POST", "/api/pokes", values);
    finish(form);
    await read();
  });

  function row(poke) {
    const ring = action(app, () => call("POST", `/api/pokes/${poke.id}/test`).then(() => app.tell("A test poke is on its way.")));
    const remove = () => call("DELETE", `/api/pokes/${poke.id}`).then(read);
    const filter = Object.entries(poke.filter).map(([name, value]) => `${name}=${value}`);
    return [
      poke.id,
      h("div.lines", h("span.strong", poke.label ?? poke.url), h("span.muted", poke.label ? poke.url : poke.id)),
      h("div.chips", [...(poke.events.length ? poke.events : ["all events"]), ...filter].map((word) => h("span.chip", word))),
      h("div.lines", health(poke), poke.last_error && h("span.muted", poke.last_error, ", ", time(poke.last_error_at))),
      `${count(poke.delivered)} sent, ${count(poke.backlog)} waiting${poke.gave_up ? `, ${count(poke.gave_up)} given up` : ""}`,
      poke.last_success && time(poke.last_success),
      h("div.buttons", h("button.quiet", { onclick: ring }, "Test"), !poke.declared && dangerous(app, "Delete", "Delete this subscription?", remove)),
    ];
  }

  const form = () =>
    h(
      "form.panel.fields",
      { onsubmit: subscribe },
      field("Address", h("input", { name: "url", type: "url", required: true, placeholder: "https://…" }), "double"),
      field("Label", h("input", { name: "label", placeholder: "Optional" })),
      field("Events", h("input", { name: "events", value: "task.review, task.blocked" }), "double"),
      field("Signing secret", h("input", { name: "secret", placeholder: "whsec_…", autocomplete: "off" })),
      h("div.buttons.whole", h("button.primary", "Subscribe")),
    );

  return {
    title: "Pokes",
    load: read,
    on: () => false,
    close: () => clearInterval(timer),

    view: () =>
      h(
        "div.page",
        heading("Pokes"),
        drawer("New subscription", form()),
        list.length
          ? table(["Receiver", "Hears", "Health", "Deliveries", "Last success", ""], list.map(row))
          : empty("No subscriptions", h("p", "A poke is a webhook that wakes a runtime when work changes hands.")),
        failures.latest.length > 0 && h(
          "section",
          h("h2", "Given up"),
          table(["Event", "About", "Why", "When"], failures.latest.map((each, at) => [at, each.event, each.about, each.error, time(each.ts)])),
        ),
      ),
  };
}
