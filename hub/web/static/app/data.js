// What the pages know of the hub. A page keeps no copy of its own: it asks for queries, and shows their values.
//
//   const queue = app.query(() => get("/api/tasks", { status: "queued" }), { on: isAbout("task") });
//   view: () => queue.value.tasks.map(tile)
//
// A query is read again when an event outdates it, after any write from this tab, and after a gap in the event stream.
// A read that fails is retried until it works. While events do not arrive, every query is polled instead.
import { Refusal, calls } from "./api.js";
import { follow } from "./stream.js";

const RETRY_MS = 1000;
const POLL_MS = 4000;
// Trouble that is over sooner than this gets no banner.
const GRACE_MS = 1500;

// For `on`: any event about one of these subjects, heartbeats aside.
export const isAbout = (...subjects) => (type) => type !== "agent.heartbeat" && subjects.includes(type.split(".")[0]);

class Query {
  // What the last read gave; undefined before the first.
  value;
  // The hub's final refusal of the last read, such as a 404.
  error;
  isFailing = false;
  isReading = false;
  // What `Data.gaps` was when the last read began. If that has grown since, the value may have missed an event.
  gaps = -1;

  // read(): gives the value.
  // on(type, record): whether an event outdates it.
  // apply(value, type, record): for what changes too often to read again, such as the roster under heartbeats. It puts
  //   an event into the value, and returns whether to redraw. It may be given an event that the value already shows.
  // pause: the least time between reads that events cause. every: for what changes with no event, how often to read it.
  // isOptional: the page is shown without waiting for it.
  constructor(data, read, { on, apply, pause = 400, every, isOptional = false } = {}) {
    Object.assign(this, { data, read, on, apply, pause, isOptional, isOutdated: true, waiting: [] });
    this.timer = every && setInterval(() => this.outdate(), every);
  }

  // Reads it again without the usual pause, for example after a limit has changed. Resolves when that read has ended,
  // even if it failed.
  refresh() {
    this.outdate();
    this.wake?.();
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  outdate() {
    this.isOutdated = true;
    // The first read waits until the event stream has opened or failed. Otherwise a change made after the read, but
    // before the stream opened, would be missed.
    if (!this.isRunning && this.data.isLive !== undefined) queueMicrotask(() => this.run());
  }

  hear(type, record) {
    if (this.on?.(type, record)) this.outdate();
    this.heardWhileReading?.push([type, record]);
    return this.value !== undefined && this.apply?.(this.value, type, record);
  }

  async run() {
    if (this.isRunning) return;
    this.isRunning = true;
    try {
      while (this.isOutdated && this.data.queries.has(this)) {
        const waiting = this.waiting.splice(0);
        await this.readOnce();
        for (const resolve of waiting) resolve();
        this.data.changed();
        if (!this.waiting.length) await new Promise((wake) => setTimeout((this.wake = wake), this.isFailing ? RETRY_MS : this.pause));
      }
    } finally {
      this.isRunning = false;
    }
  }

  async readOnce() {
    const { gaps } = this.data;
    Object.assign(this, { isOutdated: false, isReading: true });
    this.heardWhileReading = this.apply && [];
    try {
      const value = await this.read();
      for (const event of this.heardWhileReading ?? []) this.apply(value, ...event);
      Object.assign(this, { value, error: undefined, isFailing: false, gaps });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      Object.assign(this, error.isPassing ? { isFailing: true, isOutdated: true } : { error, isFailing: false, gaps });
    } finally {
      Object.assign(this, { heardWhileReading: undefined, isReading: false });
    }
  }

  close() {
    clearInterval(this.timer);
    this.data.queries.delete(this);
  }
}

export class Data {
  queries = new Set();
  gaps = 0;
  // Undefined until the stream has opened or failed to.
  isLive;
  // What the banner says: "offline", "polling", or nothing while the page is up to date.
  trouble;

  constructor(onChange) {
    this.onChange = onChange;
    this.poll = setInterval(() => this.isLive || this.outdateAll(), POLL_MS);
    this.afterWrite = () => (this.written = Promise.all([...this.queries].map((query) => query.refresh())));
    calls.addEventListener("written", this.afterWrite);
    this.stopFollowing = follow({
      onLive: (isLive) => isLive === this.isLive || this.mindGap(isLive),
      onEvent: (type, record) => {
        if (type === "resync") this.mindGap(true);
        else if (type === "project.pruned") this.outdateAll();
        else if ([...this.queries].filter((query) => query.hear(type, record)).length) onChange();
      },
    });
  }

  query(read, options) {
    const query = new Query(this, read, options);
    this.queries.add(query);
    query.outdate();
    return query;
  }

  outdateAll() {
    for (const query of this.queries) query.outdate();
  }

  mindGap(isLive) {
    this.isLive = isLive;
    this.gaps++;
    for (const query of this.queries) query.refresh();
    this.changed();
  }

  // Updates the banner and redraws. The banner stays until the stream is open and every query has been read again.
  changed() {
    const queries = [...this.queries];
    const isBehind = queries.some((query) => query.value !== undefined && query.gaps < this.gaps);
    const cause = queries.some((query) => query.isFailing) ? "offline" : this.isLive === false && !isBehind ? "polling" : undefined;
    this.cause = cause ?? (isBehind ? (this.trouble ?? "offline") : undefined);
    if (this.trouble || !this.cause) {
      this.trouble = this.cause;
      this.grace = clearTimeout(this.grace);
    } else {
      this.grace ??= setTimeout(() => this.onChange((this.trouble = this.cause)), GRACE_MS);
    }
    this.onChange();
  }

  close() {
    this.stopFollowing();
    clearInterval(this.poll);
    calls.removeEventListener("written", this.afterWrite);
    for (const query of this.queries) query.close();
  }
}
