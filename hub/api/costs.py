"""What a request may cost in memory: how large its body may be, and what that body grows to once it is parsed."""

from typing import NamedTuple

from hub.api.traffic import MIB
from hub.base.errors import Invalid, Refusal

REQUEST_LIMIT = 8 * MIB
SMALL_REQUEST_LIMIT = 128 * 1024
VALUE_LIMIT = 50_000

# A request's weight estimates the bytes of memory that working on it takes. Up to LIGHT, none is reserved for it.
LIGHT = 128 * 1024
HEAVIEST = 64 * MIB
VALUE_WEIGHT = 200


class Cost(NamedTuple):
    limit: int = REQUEST_LIMIT
    # The weight of one byte of the body, which is copied on its way to Redis and may take four bytes as text.
    byte_weight: int = 8
    is_json: bool = True

    def too_large(self) -> Refusal:
        limit = f"{self.limit // MIB} MiB" if self.limit >= MIB else f"{self.limit // 1024} KiB for this call"
        return Refusal(413, "too_large", f"the request is over the limit of {limit}")

    def weight(self, body: bytes | bytearray) -> int:
        """The memory to reserve for working on this body, or 0 if it is light."""
        if len(body) * (self.byte_weight + VALUE_WEIGHT) <= LIGHT:
            return 0
        weight = len(body) * self.byte_weight
        if self.is_json and weight + _marks(body) * VALUE_WEIGHT > LIGHT:
            weight += _values(body) * VALUE_WEIGHT
        return min(weight, HEAVIEST) if weight > LIGHT else 0


ORDINARY = Cost()
SMALL = Cost(limit=SMALL_REQUEST_LIMIT)
FORM = Cost(is_json=False)
# One character can become three of the parser's tokens.
MARKDOWN = Cost(byte_weight=1400)


def _marks(json: bytes | bytearray) -> int:
    return json.count(b",") + json.count(b"[") + json.count(b"{")


def _values(json: bytes | bytearray) -> int:
    """Count a document's values without building them. Each follows a comma or a bracket that is outside a string."""
    # A value brings at most four quotes: its own and its key's.
    most_quotes = 4 * VALUE_LIMIT
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in json else json
    if unescaped.count(b'"') <= most_quotes:
        values = _marks(b"".join(unescaped.split(b'"')[::2]))
        if values <= VALUE_LIMIT:
            return values
    raise Invalid("body", f"is over the limit of {VALUE_LIMIT:,} JSON values")
