import { call, get } from "../api.js";
import { h } from "../dom.js";
import { action, empty, heading, missionLink, person, time } from "../parts.js";

const STEP = 50;

// An agent that writes to "boss" mostly means him, so that name is shown as neither an agent's nor his.
const addressee = (to) => (to === "*" ? h("span", "everyone") : /^@?(the )?boss$/i.test(to) ? h("bdi", `“${to}”`) : person(to));

export default function messages(app) {
  let list = [];
  let cursor;
  let kept = 10 * STEP;

  async function read(from) {
    const page = await get("/api/messages", { limit: STEP, cursor: from });
    list = [...(from ? list : []), ...page.messages.reverse()];
    cursor = page.next_cursor;
    kept = Math.max(kept, list.length);
  }

  const send = action(app, async (values, form) => {
    const { warning } = await call("POST", "/api/messages", { ...values, from: app.me.agent });
    if (warning) app.tell(`The message was ${warning}`, "bad");
    form.elements.body.value = "";
  });

  const line = ({ id, ts, from, to, body, task_id }) =>
    h(
      "li",
      { key: id },
      h("p.facts", person(from), "to", addressee(to), task_id && (/^t-\d+$/.test(task_id) ? missionLink(task_id) : h("span", task_id)), time(ts)),
      h("p.text", { dir: "auto" }, body),
    );

  return {
    title: "Messages",
    load: read,

    on(type, message) {
      if (type !== "message.posted" || list.some(({ id }) => id === message.id)) return false;
      if (list.unshift(message) > kept) cursor = `before-${Date.parse((list = list.slice(0, kept)).at(-1).ts)}`;
      return true;
    },

    view: () =>
      h(
        "div.page.narrow",
        heading("Messages"),
        app.me.agent && h(
          "form.quick",
          { onsubmit: send },
          h("input.grow", { name: "body", placeholder: "Write a message…", "aria-label": "Message", required: true, autocomplete: "off" }),
          h("input.short", { name: "to", placeholder: "To everyone", "aria-label": "To" }),
          h("button.primary", "Send"),
        ),
        list.length ? h("ol.timeline", list.map(line)) : empty("No messages yet"),
        cursor && h("button", { onclick: action(app, () => read(cursor)) }, "Show older"),
      ),
  };
}
