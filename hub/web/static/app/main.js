// Signs in, follows the events, and shows the page that the address names.
//
// A page is a function of (app, id?) that gives {title, load(), on(type, record), view(), close()?}. `on` returns
// true if the event changed what it shows. Events that come while a page loads are applied after, so it misses none.
import { Refusal, call, get, throttled } from "./api.js";
import { render } from "./dom.js";
import { PAGES, frame } from "./frame.js";
import { signIn } from "./sign-in.js";
import { follow } from "./stream.js";

const CLOCK_MS = 5000;
const OFFLINE_AFTER_MS = 2000;
const TOAST_MS = 6000;

const root = document.getElementById("app");
let stopFollowing, offlineTimer, toastTimer;

const app = {
  me: null,
  projects: [],
  counts: null,
  online: true,
  toast: null,
  shown: null,

  redraw: throttled(60, () => {
    render(root, [app.me.signed_in ? frame(app) : signIn(app)]);
    const waiting = app.counts?.needs_boss && app.me.boss ? `(${app.counts.needs_boss}) ` : "";
    document.title = `${waiting}${app.shown?.page ? `${app.shown.page.title} · ` : ""}Bureau`;
  }),

  tell(text, tone = "good") {
    app.toast = { text, tone };
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => app.tell(null), TOAST_MS);
    if (!text) clearTimeout(toastTimer);
    app.redraw();
  },

  go(address) {
    history.pushState(null, "", address);
    show().then(() => root.querySelector("main")?.focus({ preventScroll: true }));
    scrollTo(0, 0);
  },

  // What this token may do to missions that it does not hold.
  get leads() {
    return app.me.boss || app.me.roles.includes("lead");
  },

  become(me) {
    stopFollowing?.();
    app.shown?.page?.close?.();
    Object.assign(app, { me, shown: null, counts: null, online: true });
    if (me.signed_in) stopFollowing = follow({ onEvent, onState });
    app.redraw();
  },
};

const recount = throttled(1000, async () => {
  app.counts = await get("/api/tasks/counts");
  app.redraw();
});

const listProjects = throttled(1000, async () => {
  app.projects = (await get("/api/projects", { limit: 500 })).projects;
  app.redraw();
});

const checkSession = throttled(3000, async () => {
  const me = await get("/api/session");
  if (!me.signed_in) app.become(me);
});

async function load(shown) {
  shown.backlog ??= [];
  try {
    await shown.page.load();
    shown.problem = null;
    shown.loaded = true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    shown.problem = error;
    if (error.status === 401) checkSession();
  }
  const missed = shown.backlog ?? [];
  shown.backlog = null;
  for (const event of shown.loaded ? missed : []) shown.page.on(...event);
  app.redraw();
}

async function show() {
  const [, section, id] = location.pathname.split("/");
  const shown = { section, address: location.href };
  app.shown?.page?.close?.();
  app.shown = shown;
  app.redraw();
  const module = await import((PAGES.find((page) => page.path === section) ?? PAGES[0]).module);
  if (app.shown !== shown) return;
  shown.page = module.default(app, id);
  await load(shown);
  root.querySelector(".side [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function onEvent(type, record) {
  const { shown } = app;
  if (type === "resync" || type.startsWith("task.")) recount();
  if (type === "resync" || type.startsWith("project.")) listProjects();
  if (!shown?.page) return;
  if (type === "resync") load(shown);
  else if (shown.backlog) shown.backlog.push([type, record]);
  else if (shown.loaded && shown.page.on(type, record)) app.redraw();
}

// Nothing is read before the stream is open, so no change falls between the two.
function onState(isOpen) {
  if (isOpen) {
    offlineTimer = clearTimeout(offlineTimer);
    app.online = true;
    recount();
    listProjects();
    if (!app.shown) show();
    else if (app.shown.problem) load(app.shown);
  } else {
    checkSession();
    offlineTimer ??= setTimeout(() => {
      app.online = false;
      app.redraw();
    }, OFFLINE_AFTER_MS);
  }
  app.redraw();
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const isPlain = !(event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.button);
  const isPage = link?.origin === location.origin && PAGES.some((page) => page.path === link.pathname.split("/")[1]);
  if (isPlain && isPage && !link.target && !link.hash) {
    event.preventDefault();
    app.go(link.href);
  }
});

async function start() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  let problem;
  if (code) {
    history.replaceState(null, "", location.pathname);
    await call("POST", "/api/session", { code }).catch((error) => (problem = error.message));
  }
  app.become(await get("/api/session").catch((error) => ({ signed_in: false, problem: (problem = error.message) })));
  if (problem && !app.me.signed_in) app.tell(problem, "bad");
}

addEventListener("popstate", () => {
  if (location.hash.includes("code=")) start();
  else if (app.shown && app.shown.address.split("#")[0] !== location.href.split("#")[0]) show();
});
await start();
setInterval(app.redraw, CLOCK_MS);
