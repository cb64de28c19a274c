// A round of work as the boss meets it: what was asked or said, the evidence, the items, and his decision.
import { Refusal, call, withQuery } from "./api.js";
import { h } from "./dom.js";
import { markdown } from "./markdown.js";
import { action, badge, missionLink, person } from "./parts.js";

const PROPOSAL = /^\s*propose project:?\s*/i;
const CHOICES = [["approved", "Accept"], ["rejected", "Reject"], ["proposed", "Later"]];

export const proposedLabel = (task) => PROPOSAL.test(task.title) && task.title.replace(PROPOSAL, "");

// Why the mission waits for a decision, if it does. Critic-gate work does not need the boss, but he may decide it.
export const reasonOf = (task) => (task.status === "review" ? "review" : task.needs_boss?.reason);

function citedImage(url) {
  const path = (new URLSearchParams(url.split("?")[1]?.split("#")[0]).get("file") ?? url).trim();
  return /\.(png|jpe?g|gif|svg)$/i.test(path) && !path.includes("://") && path.replace(/^(\.\/)+/, "");
}

export const citesImages = (task) => task.artifacts.some(({ url }) => citedImage(url));

// Whether an event is of a write to an image in the brain, which changes the revision of any mission that cites it.
export const changesAnImage = (type, record) => type === "knowledge.written" && !!citedImage(record.file);

export function evidence(task) {
  const entry = ({ url, label }) => {
    const image = citedImage(url);
    if (image) {
      // The revision changes when the image does, so the browser fetches it again.
      const source = withQuery(`/m/${task.view_token}/img`, { file: image, revision: task.revision });
      const picture = h("img", { src: source, alt: label ?? image, loading: "lazy" });
      return h("li", h("a.picture", { href: source, target: "_blank" }, picture), h("span.muted", label ?? image));
    }
    const isWeb = /^https?:\/\//i.test(url);
    const shown = isWeb ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url) : h("code", url);
    return h("li", label && h("span.muted", label), shown);
  };
  return task.artifacts.length > 0 && h("ul.evidence", { "aria-label": "Artifacts" }, task.artifacts.map(entry));
}

function item(app, entry, isRuling) {
  const own = entry.verdict_by === "human";
  const choice = ([value, label]) => {
    const checked = value === (own ? entry.verdict : "proposed");
    return h("label", { class: value }, h("input", { type: "radio", name: `v_${entry.id}`, value, checked }), label);
  };
  const comment = { name: `c_${entry.id}`, placeholder: "Comment", "aria-label": `Comment on ${entry.title}`, rows: 1 };
  return h(
    "div.item",
    { key: entry.id, role: "group", "aria-label": entry.title },
    h("h4", { dir: "auto" }, entry.title),
    markdown(app, entry.body),
    entry.verdict_by && !(own && isRuling) && h(
      "p.facts",
      own ? "Ruled by" : "Advice from",
      person(entry.verdict_by),
      badge(entry.verdict, entry.verdict === "proposed" ? "later" : entry.verdict),
      entry.comment && h("span", entry.comment),
    ),
    isRuling && h("div.ruling", h("div.choices", CHOICES.map(choice)), h("textarea", comment, own && entry.comment)),
  );
}

export const items = (app, task, isRuling) => task.items && h("div.items", task.items.map((entry) => item(app, entry, isRuling)));

// Later, on an item that someone else ruled on, takes that advice off it: only what the boss accepted stands.
function verdicts(task, values) {
  return (task.items ?? []).flatMap(({ id, verdict, comment, verdict_by }) => {
    if (!values[`v_${id}`]) return [];
    const given = { id, verdict: values[`v_${id}`], comment: values[`c_${id}`].replaceAll("\r\n", "\n").trim() };
    const own = verdict_by === "human";
    const isSame = given.verdict === verdict && given.comment === ((own && comment) || "") && (own || verdict === "proposed");
    return isSame ? [] : [given];
  });
}

const withLinks = (text) => text.split(/\b(t-\d+)\b/).map((part, at) => (at % 2 ? missionLink(part) : part));

// What the boss can do, each named as what it does: {label, change, told, needs?}. The last is the usual one.
function choices(task, reason) {
  const queued = { status: "queued" };
  const discard = { label: "Discard", change: { status: "discarded" }, told: "discarded" };
  const retry = (id) => ({ label: `Retry ${id}`, change: { retry_dependency: id }, told: `waits for ${id} again` });
  const failed = task.failed_dependencies ?? [];
  switch (reason) {
    case "review":
    case "hand_over":
      return [
        { label: "Send back", change: queued, told: "sent back", needs: "Write a note that says what to change." },
        { label: "Approve", change: { status: "done", note: "approved" }, told: "approved" },
      ];
    case "question":
      return [{ label: "Answer", change: queued, told: "answered", needs: "Write your answer first." }];
    case "dependency":
      return [discard, { label: `Go on without ${failed.join(", ")}`, change: queued, told: "is back in the queue" }, ...failed.map(retry)];
    case "absent":
      return [discard, { label: "Offer to any agent", change: { release: true }, told: "is open to any agent" }];
    case "no_lead":
    case "proposal":
      return [discard];
    default:
      return [discard, { label: "Release", change: { ...queued, note: "released" }, told: "is back in the queue" }];
  }
}

// `seen` is the page's record of what has been shown: for each mission, its revision, the revision after the boss's own
// last edit, and whether anything was typed. `reread` fetches the mission again.
export function round(app, task, seen, reread) {
  if (!seen.has(task.id)) seen.set(task.id, { revision: task.revision });
  const shown = seen.get(task.id);
  const isWaiting = !!reasonOf(task);
  if (isWaiting) Object.assign(shown, { reason: reasonOf(task), choices: choices(task, reasonOf(task)) });
  const { reason } = shown;
  const isApprovable = reason === "review" || reason === "hand_over";
  const mayDecide = app.me.boss && (isWaiting || shown.typed);

  const decide = action(app, async (values, form) => {
    const note = values.note.trim();
    const choice = shown.choices.find(({ label }) => label === values.choice);
    if (choice.needs && !note) {
      form.note.focus();
      throw new Refusal(400, { error: choice.needs });
    }
    const change = { agent: "human", ...choice.change, ...(note && { note }), if_revision: shown.revision };
    // If that is refused as stale, he has now been told; the next press goes by what is shown.
    shown.revision = task.revision;
    await call("PATCH", `/api/tasks/${task.id}`, isApprovable ? { ...change, verdicts: verdicts(task, values) } : change).finally(reread);
    seen.delete(task.id);
    app.tell(`${task.id} ${choice.told}.`);
  });
  const button = ({ label }, at, all) =>
    h("button", { key: label, name: "choice", value: label, class: at === all.length - 1 && label !== "Discard" && "primary", disabled: !isWaiting }, label);
  const dismiss = h("button.quiet", { type: "button", onclick: action(app, () => seen.delete(task.id)) }, "Dismiss");
  const noteLabel = isApprovable ? "Note (needed to send back)" : reason === "question" ? "Your answer" : "Note";
  const proposal = proposedLabel(task) && h("a.button", { href: `/projects?proposal=${task.id}` }, "Create this project");
  const said = task.ask?.by === "system" ? reason === "rounds" && task.answer : task.ask;
  const hasChanged = ![shown.revision, shown.afterOwnEdit].includes(task.revision);

  return h(
    "form.round",
    { key: task.id, onsubmit: decide, oninput: () => (shown.typed = true) },
    !isWaiting && h("p.notice", `Someone else has moved this on: it is ${task.status}. What you typed is kept here. `, dismiss),
    isWaiting && !isApprovable && reason !== "question" && h("p", withLinks(task.needs_boss.detail)),
    isWaiting && isApprovable && !task.cleared_by && h("p.notice", "No critic has cleared this round."),
    task.brief_changed && h("p.notice", person(task.brief_changed.by), " changed the title or brief after it was filed. ", missionLink(task.id, "The log"), " has what it said before."),
    mayDecide && isWaiting && hasChanged && h("p.notice", "This has changed since it was first shown."),
    said && h("blockquote.ask", person(said.by), h("p.text", { dir: "auto" }, said.note)),
    (task.items || task.artifacts.length > 0) && h("div.beside", items(app, task, mayDecide && isApprovable), evidence(task)),
    mayDecide && h(
      "div.decision",
      h("textarea", { name: "note", rows: 1, placeholder: noteLabel, "aria-label": noteLabel, dir: "auto" }),
      h("div.buttons", proposal, shown.choices.map(button)),
    ),
  );
}
