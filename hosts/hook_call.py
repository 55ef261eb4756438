"""One call of a hook: its request, its workspace and the time that it has left."""

from __future__ import annotations

import time

from ..workspace.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..api.memory import Memory

# Of a long paste, the user's own words are at one end or the other.
_END_CHARS = 50_000


class HookCall:
    def __init__(self) -> None:
        self.workspace: str | None = None
        self.deadline = time.monotonic()
        self.request: object = None
        self.job: str | None = None
        """The name under which `status` shows how this went. None while there has been nothing to do."""
        self._memory: Memory | None = None

    def get(self, field: str) -> object:
        return self.request.get(field) if isinstance(self.request, dict) else None

    def text(self, field: str) -> str:
        """A field that the request must have."""
        value = self.get(field)
        if not isinstance(value, str):
            raise InputError(f"the hook's input has no text under {field!r}; run `memsearch connect` again")
        return value

    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    @property
    def memory(self) -> Memory:
        from ..api.memory import Memory

        self._memory = self._memory or Memory(self.workspace, daemon=True)
        return self._memory

    def recall(self, text: str, session: str, conversation: str | None = None) -> str:
        """The context block for a message. It stops waiting for the model in time to answer from keywords."""
        self.job = "recall hook"
        if not text.strip():
            return ""
        if len(text) > 2 * _END_CHARS:
            text = f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"
        return self.memory.context(
            text, session=session, conversation=conversation, timeout=self.seconds_left() / 2
        ).text

    def record(self, failure: BaseException | None) -> None:
        if self.job or failure:
            from ..workspace.runs import record_run

            record_run(self.memory.workspace, self.job or "recall hook", error=failure)
