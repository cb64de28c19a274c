import { call, get, throttled } from "../api.js";
import { h } from "../dom.js";
import { finish } from "../drafts.js";
import { action, badge, dangerous, drawer, empty, field, heading, person, table, time } from "../parts.js";

export default function tokens(app) {
  let list, minted, shared;

  async function read() {
    list = (await get("/api/tokens")).tokens;
    app.redraw();
  }
  const refresh = throttled(500, read);

  const mint = action(app, async ({ agent, projects, ...roles }, form) => {
    minted = await call("POST", "/api/tokens", { agent, projects, roles: Object.keys(roles) });
    finish(form);
  });

  const secret = (label, value) => field(label, h("input.secret", { readonly: true, value, onfocus: ({ target }) => target.select() }), "whole");
  const role = (name) => h("label.check", h("input", { type: "checkbox", name }), name);

  const form = () =>
    h(
      "form.panel.fields",
      { onsubmit: mint },
      field("Agent", h("input", { name: "agent", required: true, maxlength: 100, autocomplete: "off" })),
      field("Projects", h("input", { name: "projects", required: true, placeholder: "Ids with commas, or * for all" }), "double"),
      h("div.facts.whole", "Roles", role("critic"), role("lead")),
      h("div.buttons.whole", h("button.primary", "Mint token")),
    );

  const row = (token) => [
    token.id,
    h("span.facts.strong", person(token.agent), token.roles.map((name) => badge("review", name))),
    h("div.chips", token.projects.map((id) => h("span.chip", id === "*" ? "all projects" : id))),
    token.id,
    time(token.created_at),
    dangerous(app, "Revoke", `Revoke the token of ${token.agent}?`, () => call("DELETE", `/api/tokens/${token.id}`)),
  ];

  function door() {
    const ask = (method) => call(method, "/api/mcp").then(({ url }) => (shared = url));
    return h(
      "section",
      h("h2", "The shared MCP address"),
      h("p.muted", "Paste it into a chat app's connector settings. Whoever has it can act as an agent."),
      shared && h("div.fields", { key: shared }, secret("Address", shared)),
      h(
        "div.tools",
        !shared && h("button", { onclick: action(app, () => ask("GET")) }, "Show it"),
        dangerous(app, "Replace it", "Apps that use the old address will stop working. Replace it?", () => ask("DELETE")),
      ),
    );
  }

  return {
    title: "Tokens",
    load: read,

    on(type) {
      if (type.startsWith("token.")) refresh();
      return false;
    },

    view: () =>
      h(
        "div.page",
        heading("Tokens"),
        app.me.strict ? drawer("New token", form()) : h("p.notice", "This hub is in shared mode. Set BUREAU_BOSS_TOKEN to give each agent a token."),
        minted && h(
          "div.panel.fields",
          { key: minted.id },
          h("p.notice.whole", `Copy these for ${minted.agent} now. They are not shown again.`),
          secret("Token", minted.token),
          secret("MCP address", minted.mcp_url),
        ),
        list.length
          ? table(["Agent", "Projects", "Id", "Minted", ""], list.map(row))
          : empty("No agent has a token of its own", h("p", "One acts only as its agent, and can be limited to projects.")),
        door(),
      ),
  };
}
