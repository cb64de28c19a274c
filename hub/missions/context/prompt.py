"""A context as one text in markdown."""

from typing import Any

import orjson

from hub.access.callers import HUMAN, SYSTEM
from hub.missions.context.shapes import Context


def _quoted(text: Any) -> str:
    """As a block quote, so that no text can pass for a heading of the prompt, or for the boss's words."""
    shown = text if isinstance(text, str) else orjson.dumps(text).decode()
    return "\n".join(f"> {line}" for line in shown.splitlines())


def _line(text: str) -> str:
    return " ".join(text.split())


def as_prompt(context: Context) -> str:
    mission, project = context["mission"], context["project"]
    parts = [f"# {mission['id']}: {_line(mission['title'])}"]
    parts += [f"Project: {project['id']}", *([f"Repo: {project['repo']}"] if "repo" in project else [])]
    parts += ["## Brief", _quoted(mission["body"])]
    parts += ["## Earlier rounds"] * bool(context["remarks"])
    for remark in context["remarks"]:
        who = {HUMAN: "the boss", SYSTEM: "the hub"}.get(remark["by"]) or f"the agent {remark['by']}"
        parts += [f"{remark['kind'].replace('_', ' ').capitalize()}, from {who}:", _quoted(remark["note"])]
    for goal in context["goals"]:
        parts += [f"## Part of {goal['id']}: {_line(goal['title'])}", _quoted(goal["body"])]
        parts += ["The bar to meet:", _quoted(goal["bar"])] if goal["bar"] else []
    for other in context["dependencies"]:
        parts += [f"## Depends on {other['id']} ({other['status']}): {_line(other['title'])}"]
        if "result" in other:
            parts += [
                "Its result, from an earlier round:" if "result_outdated" in other else "Its result:",
                _quoted(other["result"]),
            ]
        if "note" in other:
            parts += ["Its holder's report:", _quoted(other["note"])]
        if links := [_line(f"{each['label'] or ''} {each['url']}") for each in other["artifacts"]]:
            parts += ["Its artifacts:", _quoted("\n".join(links))]
    for passage in context["passages"]:
        parts += [f"## From the brain: {passage['file']}", _quoted(passage["text"])]
    parts += [f"Could not be read: {', '.join(context['missing'])}."] * bool(context["missing"])
    parts += ["Texts that end in … were cut. The hub has them in full."] * context["shortened"]
    return "\n\n".join(filter(None, parts)) + "\n"
