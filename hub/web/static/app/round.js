// A round of work as the boss meets it: what was asked or said, the evidence, the items, and his decision.
import { Refusal, call, withQuery } from "./api.js";
import { h } from "./dom.js";
import { markdown } from "./markdown.js";
import { action, badge, person } from "./parts.js";

const HANDED_OVER = /^\s*waiting on:?\s*(review|boss approval)/i;
const PROPOSAL = /^\s*propose project:?\s*/i;
const CHOICES = [["approved", "Accept"], ["rejected", "Reject"], ["proposed", "Later"]];

export const proposedLabel = (task) => PROPOSAL.test(task.title) && task.title.replace(PROPOSAL, "");

export function kindOf(task) {
  if (task.status === "review") return "review";
  if (task.poisoned) return "stuck";
  return HANDED_OVER.test(task.ask?.note ?? "") ? "handed over" : "question";
}

function citedImage(url) {
  const path = (new URLSearchParams(url.split("?")[1]?.split("#")[0]).get("file") ?? url).trim();
  return /\.(png|jpe?g|gif|svg)$/i.test(path) && !path.includes("://") && path.replace(/^(\.\/)+/, "");
}

export function evidence(task) {
  const entry = ({ url, label }) => {
    const image = citedImage(url);
    if (image) {
      const source = withQuery(`/m/${task.view_token}/img`, { file: image });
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

// `seen` is the page's record of what has been shown: for each mission, its revision and whether anything was typed.
export function round(app, task, seen) {
  if (!seen.has(task.id)) seen.set(task.id, { revision: task.revision });
  const shown = seen.get(task.id);
  const isParked = task.status === "review" || task.status === "blocked";
  const kind = isParked ? (shown.kind = kindOf(task)) : shown.kind;
  const isApprovable = kind === "review" || kind === "handed over";
  const mayDecide = app.me.boss && (isParked || shown.typed);

  const decide = action(app, async (values, form) => {
    const note = values.note.trim();
    if (values.status === "queued" && !note && kind !== "stuck") {
      form.note.focus();
      throw new Refusal(400, { error: isApprovable ? "Write a note that says what to change." : "Write your answer first." });
    }
    const done = values.status === "done";
    const change = { agent: "human", status: values.status, note: note || (done ? "approved" : "released") };
    const read = isApprovable ? { if_revision: shown.revision, verdicts: verdicts(task, values) } : {};
    // If that is refused as stale, he has now been told; the next press goes by what is shown.
    shown.revision = task.revision;
    await call("PATCH", `/api/tasks/${task.id}`, { ...change, ...read });
    seen.delete(task.id);
    app.tell(`${task.id} ${done ? "approved" : isApprovable ? "sent back" : "is back in the queue"}.`);
  });
  const button = (status, label, style) => h("button", { name: "status", value: status, class: style, disabled: !isParked }, label);
  const dismiss = h("button.quiet", { type: "button", onclick: action(app, () => seen.delete(task.id)) }, "Dismiss");
  const noteLabel = isApprovable ? "Note (needed to send back)" : kind === "stuck" ? "Note" : "Your answer";
  const proposal = proposedLabel(task) && h("a.button", { href: `/projects?proposal=${task.id}` }, "Create this project");

  return h(
    "form.round",
    { key: task.id, onsubmit: decide, oninput: () => (shown.typed = true) },
    !isParked && h("p.notice", `Someone else has moved this on: it is ${task.status}. What you typed is kept here. `, dismiss),
    isParked && isApprovable && !task.cleared_by && h("p.notice", "No critic has cleared this round."),
    mayDecide && isApprovable && shown.revision !== task.revision && h("p.notice", "This has changed since it was first shown."),
    task.ask && h("blockquote.ask", person(task.ask.by), h("p.text", { dir: "auto" }, task.ask.note)),
    (task.items || task.artifacts.length > 0) && h("div.beside", items(app, task, mayDecide && isApprovable), evidence(task)),
    mayDecide && h(
      "div.decision",
      h("textarea", { name: "note", rows: 1, placeholder: noteLabel, "aria-label": noteLabel, dir: "auto" }),
      h(
        "div.buttons",
        proposal,
        isApprovable
          ? [button("queued", "Send back"), button("done", "Approve", "primary")]
          : button("queued", kind === "stuck" ? "Release" : "Answer", "primary"),
      ),
    ),
  );
}
