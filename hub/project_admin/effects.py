"""What a rename or a deletion would do, counted and put in sentences for the boss."""

from typing_extensions import TypedDict


class Ties(TypedDict):
    missions: int
    """How many missions the project has."""
    notes: int
    """How many files are in its folder in the brain."""
    old_notes: int
    """How many files of a deleted project that had the new id would be moved aside."""
    tokens: int
    """How many tokens name the project among those that they may see."""
    sole_tokens: int
    """How many of those tokens see no other project."""
    pokes: int
    """How many subscriptions have a filter on the project."""


class Effects(TypedDict):
    counts: Ties
    """How many things the rename or deletion would touch."""
    effects: list[str]
    """What would happen, in sentences for the boss."""


def _some(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def of_rename(ties: Ties, id: str, new_id: str) -> Effects:
    effects = [
        f"{_some(ties['missions'], 'mission')} will move to {new_id}.",
        f"{_some(ties['notes'], 'note')} will move from projects/{id}/ to projects/{new_id}/.",
        f"{_some(ties['tokens'], 'token')} limited to it will follow it.",
        f"{_some(ties['pokes'], 'poke')} filtered on it will follow it.",
        f"An agent that still files missions or writes notes under {id} will be refused, and told the new id.",
    ]
    if ties["old_notes"]:
        effects.append(f"{_some(ties['old_notes'], 'note')} of the deleted project {new_id} will be moved aside.")
    return {"counts": ties, "effects": effects}


def of_deletion(ties: Ties, id: str) -> Effects:
    left_with_none = f", leaving {ties['sole_tokens']:,} with no project" if ties["sole_tokens"] else ""
    effects = [
        f"{_some(ties['missions'], 'closed mission')} will be kept under the id {id}.",
        f"{_some(ties['notes'], 'note')} will stay in projects/{id}/.",
        f"{_some(ties['tokens'], 'token')} will lose this project{left_with_none}.",
        f"{_some(ties['pokes'], 'poke')} filtered on it will be left with no new work to ring for.",
        "This cannot be undone: a later project with the same id inherits nothing.",
    ]
    return {"counts": ties, "effects": effects}
