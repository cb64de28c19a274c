from typing import Any


class Refusal(Exception):
    """A call that was turned down. `code` is stable; `message` says what is wrong and what to do."""

    def __init__(self, status: int, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message
        self.details = details

    def body(self) -> dict[str, Any]:
        return {"error": self.message, "code": self.code, **self.details}


class Invalid(Refusal):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(400, "invalid", f"{field}: {problem}", field=field)


class Forbidden(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(403, "forbidden", message)


class Unavailable(Refusal):
    def __init__(self, cause: str, *, may_have_happened: bool = False) -> None:
        outcome = (
            "the write may have happened: retry with the same Idempotency-Key, or read before you retry"
            if may_have_happened
            else "nothing was written: retry shortly"
        )
        super().__init__(503, "unavailable", f"{cause}; {outcome}", may_have_happened=may_have_happened)
        self.cause = cause


class StoreFull(Unavailable):
    """Redis itself refused a write, being over its memory limit. Below it, access/lua/space.lua refuses alike."""

    def __init__(self) -> None:
        super().__init__("Redis is full")
        self.code, self.details["retry_after"] = "store_full", 30
        self.message = (
            "Redis is full, so it takes only renewals, decisions and short results, and nothing was written; the "
            "boss can make room with `bureau prune`, or raise Redis's limit"
        )


class DataLost(Unavailable):
    CAUSE = (
        "Redis has lost the hub's data. Restore an export with `bureau import`, or go on without the data with "
        "`bureau start-over`"
    )

    def __init__(self) -> None:
        super().__init__(self.CAUSE)
        self.code, self.message = "data_lost", self.CAUSE


class HistoryUnavailable(Unavailable):
    """The history database cannot serve a call. With `is_mismatch`, it answers, but is not what Redis expects."""

    def __init__(
        self, cause: str = "the history database is away (the log says why)", *, is_mismatch: bool = False
    ) -> None:
        super().__init__(cause)
        self.code, self.is_mismatch = "history_unavailable", is_mismatch
        if is_mismatch:
            self.message, self.details["retry_after"] = cause, 30


class CannotStart(Exception):
    """Ends a process with one line that names the cause."""
