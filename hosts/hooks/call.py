"""One call of a hook: its request, its workspace and the time that it has left."""

import json
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ...adapters.earlier_turns import earlier_turns
from ...api.daemon.callers import DeclinedError, current_caller, in_daemon
from ...api.memory import Memory
from ...workspace.errors import BusyError, InputError, MemsearchError
from ...workspace.runs import record_run

# Of a long paste, the user's own words are at one end or the other.
_END_CHARS = 50_000
_MARGIN_SECONDS = 0.5
_RECALL_JOB = "recall hook"


class HookCall:
    """Nobody sees a hook's errors, so leaving the `with` block records how it went, for `status`."""

    def __init__(self, host: str, workspace: Path | None, seconds: float) -> None:
        self.host = host
        self.env = dict(current_caller().env)
        self.job: str | None = None
        """The name under which `status` shows how this went. None while there has been nothing to do."""
        self._workspace = workspace
        self._deadline = current_caller().started + seconds
        self._request: object = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, DeclinedError) or not (self.job or error):
            return
        late = None if self.seconds_left() else BusyError("the hook ran out of time; run `memsearch doctor`")
        with suppress(MemsearchError):
            record_run(self.memory.workspace, self.job or _RECALL_JOB, error=error or late)

    def read(self, request: str) -> None:
        try:
            self._request = json.loads(request)
        except (ValueError, RecursionError):
            raise InputError("standard input is not JSON; give the hook its request there") from None

    def get(self, field: str) -> object:
        return self._request.get(field) if isinstance(self._request, dict) else None

    def text(self, field: str) -> str:
        """A field that the request must have."""
        value = self.get(field)
        if not isinstance(value, str):
            raise InputError(f"the hook's input has no text under {field!r}; run `memsearch connect {self.host}` again")
        return value

    def path(self, field: str) -> Path:
        return Path(current_caller().folder or "", self.text(field))

    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def leave_the_daemon(self) -> None:
        """Call this before long work, which would slow other callers' searches."""
        if in_daemon():
            raise DeclinedError

    @cached_property
    def memory(self) -> Memory:
        return Memory(self._workspace, env=self.env, daemon=True)

    @property
    def chat(self) -> str | None:
        return self.text("chat") if self.get("chat") else None

    def recall(
        self,
        text: str,
        session: str,
        transcript: str | Sequence[Any],
        loaded: Iterable[str],
        conversation: str | None = None,
    ) -> str:
        """The context block for a message. `transcript` is the path of the chat's file, or its last records."""
        if not text.strip():
            return ""
        if len(text) > 2 * _END_CHARS:
            text = f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"
        self.job = _RECALL_JOB
        block = self.memory.context(
            text,
            session=session,
            chat=self.chat,
            conversation=conversation,
            before=earlier_turns(transcript, text),
            loaded=loaded,
            timeout=max(0.0, self.seconds_left() - _MARGIN_SECONDS),
        )
        if not block.text and self.seconds_left() <= _MARGIN_SECONDS:
            raise BusyError("memory did not answer in time; run `memsearch doctor`")
        return block.text
