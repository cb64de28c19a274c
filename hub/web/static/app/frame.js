// What surrounds every page: the navigation, the banners and the toast.
import { call } from "./api.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { icon } from "./icons.js";
import { action, empty, person } from "./parts.js";

export const PAGES = [
  { path: "", label: "Needs you", icon: "needs", module: "./pages/needs.js" },
  { path: "board", label: "Board", module: "./pages/board.js" },
  { path: "office", label: "Office", module: "../office/page.js" },
  { path: "boardroom", label: "Boardroom", module: "../boardroom/page.js" },
  { path: "roster", label: "Roster", module: "./pages/roster.js", startsGroup: true },
  { path: "projects", label: "Projects", module: "./pages/projects.js" },
  { path: "messages", label: "Messages", module: "./pages/messages.js" },
  { path: "brain", label: "Brain", module: "./pages/brain.js" },
  { path: "feed", label: "Feed", module: "./pages/feed.js" },
  { path: "pokes", label: "Pokes", module: "./pages/pokes.js", boss: true, startsGroup: true },
  { path: "tokens", label: "Tokens", module: "./pages/tokens.js", boss: true },
  { path: "missions", module: "./pages/mission.js" },
];

export const brand = () => h("span.brand", h("img", { src: "/static/icon.svg", alt: "", width: 22, height: 22 }), "Bureau");

export const toast = ({ toast }) =>
  h("div.toasts", { role: "status" }, toast?.text && h("p.toast", { class: toast.tone }, toast.text));

function navigation(app) {
  const section = app.shown?.section === "missions" ? "board" : app.shown?.section;
  const link = (page) =>
    h(
      "a",
      { href: `/${page.path}`, class: page.startsGroup && "apart", "aria-current": page.path === section && "page" },
      icon(page.icon ?? page.path),
      page.path || app.me.boss ? page.label : "For the boss",
      !page.path && app.counts?.needs_boss > 0 && h("span.count", count(app.counts.needs_boss)),
    );
  const signOut = action(app, async () => app.become(await call("DELETE", "/api/session")));
  return h(
    "aside.side",
    brand(),
    h("nav", { "aria-label": "Pages" }, PAGES.filter((page) => page.label && (app.me.boss || !page.boss)).map(link)),
    h("div.account", person(app.me.agent ?? "an agent"), h("button.quiet", { onclick: signOut }, "Sign out")),
  );
}

function content({ shown }) {
  if (shown?.loaded) return shown.page.view();
  if (!shown?.problem) return null;
  return shown.problem.status === 404
    ? empty("There is nothing here", h("p", "It does not exist, or this token may not see it."))
    : empty("This page did not load", h("p", shown.problem.message));
}

export function frame(app) {
  const skip = (event) => {
    event.preventDefault();
    document.querySelector("main").focus();
  };
  return h(
    "div.frame",
    { key: "frame" },
    h("a.skip", { href: "#main", onclick: skip }, "Skip to content"),
    navigation(app),
    h(
      "div.content",
      app.me.banner && h("p.banner", app.me.banner),
      !app.online && h("p.banner.offline", { role: "alert" }, "Disconnected from the hub. This page will catch up by itself."),
      h("main", { id: "main", key: app.shown?.address, tabindex: -1 }, content(app)),
    ),
    toast(app),
  );
}
