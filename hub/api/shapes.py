"""Replies that several subjects give."""

from typing_extensions import TypedDict


class Ready(TypedDict):
    ok: bool
    """Always true, since a failure is a refusal."""


class Deleted(TypedDict):
    deleted: bool
    """Always true."""


class Address(TypedDict):
    url: str
    """The address. It is a credential, so keep it secret."""
