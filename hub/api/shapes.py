"""Replies that several subjects give."""

from typing_extensions import TypedDict


class Ready(TypedDict):
    ok: bool


class Deleted(TypedDict):
    deleted: bool


class Address(TypedDict):
    url: str
