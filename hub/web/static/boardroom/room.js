// A room's status, moved along by its frames.

const LINES = 300;

export class Room {
  constructor(status, lines) {
    Object.assign(this, status, { lines, agents: status.activeAgents, hands: new Set(status.hands), rounds: status.turnRules.rounds });
    this.endsIn(status.remaining_ms);
  }

  endsIn(ms) {
    this.deadline = ms === null ? null : Date.now() + ms;
  }

  secondsLeft() {
    return Math.max(0, Math.ceil((this.deadline - Date.now()) / 1000));
  }

  enter(phase, ms = null) {
    this.phase = phase;
    this.endsIn(ms);
  }

  apply(frame) {
    const { agent } = frame;
    const others = () => this.agents.filter(({ seat }) => seat !== agent.seat);
    if (frame.type === "chair_message" || frame.type === "turn_result") this.lines = [...this.lines.slice(1 - LINES), frame];
    switch (frame.type) {
      case "agent_joined":
        return (this.agents = [...others(), agent]);
      case "agent_left":
        return (this.agents = others());
      case "hand_raised":
        return this.hands.add(agent.agent_id);
      case "vote_proposed":
        return Object.assign(this, { options: frame.options, votes: null, result: null });
      case "turn_started":
        this.hands.delete(agent.agent_id);
        Object.assign(this, { speaker: agent, round: frame.round, votes: null, result: null });
        return this.enter("turn", frame.timeout_ms);
      case "vote_called":
        Object.assign(this, { options: frame.options, votes: Object.fromEntries(frame.options.map((option) => [option, 0])) });
        return this.enter("vote", frame.timeout_ms);
      case "vote_cast":
        return this.votes[frame.option]++;
      case "vote_result":
        Object.assign(this, { result: frame, votes: frame.votes });
        return this.enter(this.id === "lobby" ? "resting" : "finished");
      case "topic_changed":
        Object.assign(this, { topic: frame.topic, options: ["For", "Against"], votes: null, result: null });
        return this.enter(this.agents.length ? "gathering" : "resting");
      case "chair_message":
        if (frame.kind === "adjourned") this.enter("resting");
        if (frame.kind === "topic") this.options = frame.options;
    }
  }
}
