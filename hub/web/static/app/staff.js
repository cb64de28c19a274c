// The roster and the missions that are held, kept up from events. The roster page and the office both show these.
import { get, now } from "./api.js";

const HELD = 1000;

export class Staff {
  agents = new Map();
  held = new Map();

  async load() {
    const [{ agents }, { tasks }] = await Promise.all([
      get("/api/agents"),
      get("/api/tasks", { status: "claimed,in_progress", summary: 1, order: "newest", limit: HELD }),
    ]);
    this.agents = new Map(agents.map((agent) => [agent.name, agent]));
    this.held = new Map(tasks.map((task) => [task.id, task]));
  }

  // Returns whether anything changed.
  on(type, record) {
    if (type === "agent.removed") return this.agents.delete(record.name);
    if (type.startsWith("agent.")) return !!this.agents.set(record.name, record);
    if (!type.startsWith("task.")) return false;
    const agent = this.agents.get(record.by);
    if (agent && (record.activity || type === "task.claimed")) {
      Object.assign(agent, { activity: record.activity ?? agent.activity, last_seen: new Date(now()).toISOString() });
    }
    if (record.lease_until) this.held.set(record.id, record);
    else this.held.delete(record.id);
    return true;
  }

  byHolder() {
    return Map.groupBy(this.held.values(), (task) => task.assignee);
  }
}
