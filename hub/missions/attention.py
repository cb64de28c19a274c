"""Why a mission waits for the boss. The scripts store a word for it; this puts it in a sentence."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from hub.base.times import iso

Parked = Literal["review", "question", "hand_over", "stopped", "dependency", "poisoned", "rounds", "approval"]
Stranded = Literal["absent", "no_lead", "no_critic", "proposal", "no_skills", "stalled"]
Reason = Literal[Parked, Stranded]


class NeedsBoss(TypedDict):
    reason: Reason
    """Why the mission waits for the boss, as a word for programs to match."""
    detail: str
    """The same reason, as a sentence for the boss."""
    missing: NotRequired[list[str]]
    """With `no_skills`: the skills that are lacking."""


def _detail(reason: Reason, record: dict[str, Any]) -> str:
    match reason:
        case "review":
            return "It waits for your review."
        case "question":
            return "It waits for your answer."
        case "hand_over":
            return "It was handed over for review."
        case "stopped":
            return "You blocked it. It waits until you release it."
        case "dependency":
            # The list can be empty: the edit that removes the last failed dependency emits its event before the mission
            # is released.
            failed = ", ".join(f"t-{number}" for number in record.get("failed_on", ())) or "a mission"
            return f"It depends on {failed}, which failed or was discarded."
        case "poisoned":
            return f"Its lease expired {record['expiries']} times in a row."
        case "rounds":
            return f"Agents have put it back in the queue {record['rounds']} times."
        case "approval":
            return "It waits for your approval before anyone works on it."
        case "stalled":
            since = iso(record.get("noted_at") or record.get("claimed_at") or record["moved_at"])
            return f"{record['holder']} holds it, and has left no note since {since[:10]} {since[11:16]} UTC."
        case "no_skills" if "reserved_for" in record and "lapsed" not in record:
            return f"It is assigned to {record['reserved_for']}, who lacks {', '.join(record['lacks'])}."
        case "no_skills" if "lacks" in record:
            return f"It requires {', '.join(record['lacks'])}, which no agent on the roster has."
        case "no_skills":
            taker = "lead" if record["title"].lower().startswith("goal:") else "agent"
            skills = " and ".join(record["requires"])
            return f"It requires {skills}, which no one {taker} that can see its project has."
        case "absent" if record["reserved_for"] == "human":
            return "It is reserved for you, so no agent will claim it."
        case "absent" if "assigned" in record:
            return f"It is assigned to {record['assigned']}, who is silent, paused, gone, or cannot see its project."
        case "absent":
            return f"It is reserved for {record['reserved_for']}, who is silent, paused, or cannot see its project."
        case "no_lead":
            return "It is a goal, and no lead that can see its project has been active lately. Start a lead."
        case "no_critic":
            return "It waits for a critic, and none that can see its project has been active lately."
        case "proposal":
            return "It proposes a project, which only you can create."


def needs_boss(record: dict[str, Any]) -> NeedsBoss | None:
    reason: Reason | None = record.get("stranded")
    if record["status"] == "blocked":
        # An event from before the data was upgraded does not say why.
        reason = record.get("blocked_for", "question")
    elif record["status"] == "review" and record["gate"] == "boss":
        reason = "review"
    if not reason:
        return None
    why: NeedsBoss = {"reason": reason, "detail": _detail(reason, record)}
    if reason == "no_skills":
        why["missing"] = record.get("lacks", record["requires"])
    return why
