// The wording of the actions that the hub offers on a mission. The hub decides which of them a caller may take.
import { call, get } from "./api.js";

// label: on the button. told: shown afterwards, following the mission's id. note: logged if the user writes none.
// missing: shown if the action needs a note and has none. asks: a question to confirm. prompts: asks for a reason.
const WORDS = {
  send_back: { label: "Send back", told: "sent back", missing: "Write a note that says what to change." },
  approve: { label: "Approve", told: "approved", note: "approved" },
  approve_start: { label: "Approve to start", told: "may start", note: "approved to start" },
  answer: { label: "Answer", told: "answered", missing: "Write your answer first." },
  release: { label: "Release", told: "is back in the queue", note: "released" },
  go_on_without: { label: "Go on without", told: "is back in the queue" },
  retry_dependency: { label: "Retry", told: "waits for its dependency again" },
  offer_to_all: { label: "Offer to any agent", told: "is open to any agent" },
  rule_on_items: { label: "Save verdicts", told: "has your verdicts" },
  close_as_done: { label: "Approve as it is", told: "approved", note: "approved" },
  stop: { label: "Stop", told: "stopped", prompts: "It will wait until you release it. Why are you stopping it?" },
  take_back: {
    label: "Take back",
    told: "is back in the queue",
    prompts: "Its holder loses it, and any agent may claim it. Why?",
  },
  retry: { label: "Retry", told: "is back in the queue" },
  reopen: { label: "Reopen", told: "is back in the queue" },
  discard: { label: "Discard", told: "discarded", asks: "Discard it?" },
  discard_all: {
    label: "Discard with its missions",
    told: "discarded",
    asks: "Discard it and every open mission under it?",
  },
};

const WITHOUT_CREATING = { label: "Close without creating", told: "closed" };

/** @param {Action} action @param {FullMission} task @returns {WordedAction} */
function worded(action, task) {
  const closesAProposal = action.name === "close_as_done" && task.proposal;
  const words = closesAProposal ? WITHOUT_CREATING : (WORDS[action.name] ?? {});
  const about =
    action.name === "go_on_without" ? task.failed_dependencies?.join(", ") : action.change?.retry_dependency;
  return { ...action, ...words, label: about ? `${words.label} ${about}` : words.label };
}

// Reads a mission with the `actions` that this caller may take on it. `may(name)` says whether one is among them.
/** @param {App} app @param {string} id @param {Fields} [query] @returns {Promise<MissionWithActions>} */
export async function readMission(app, id, query) {
  const fields = { tail: 1, actions: 1, agent: app.me.agent, ...query };
  const { task, actions } = await get(`/api/tasks/${encodeURIComponent(id)}`, fields);
  const may = (name) => actions.some((action) => action.name === name);
  return { ...task, actions: actions.map((action) => worded(action, task)), may };
}

/** @param {App} app @param {Mission} task @param {Fields} fields */
export const changeMission = (app, task, fields) =>
  call("PATCH", `/api/tasks/${task.id}`, { agent: app.me.agent, ...fields });

// Sends the revision that the user saw, so the hub refuses the action if the mission has changed since.
/**
 * @param {App} app @param {Mission} task @param {WordedAction} action
 * @param {{note?: string, revision?: number, rulings?: Fields[]}} fields
 */
export async function perform(app, task, action, { note, revision = task.revision, ...more } = {}) {
  const reply = await changeMission(app, task, {
    ...action.change,
    ...more,
    note: note || action.note,
    if_revision: revision,
  });
  const { discarded, kept_total: kept } = reply.cascade ?? {};
  const under = reply.cascade ? `, and ${discarded} under it${kept ? `; ${kept} could not be` : ""}` : "";
  app.tell(`${task.id} ${action.told}${under}.`);
  return reply;
}
