"""One call of a hook: its request, its workspace and the time that it has left."""

from __future__ import annotations

import time

from ...api.daemon.client import quick_context
from ...workspace.errors import BusyError, InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...api.memory import Memory

# Of a long paste, the user's own words are at one end or the other.
_END_CHARS = 50_000
_MARGIN_SECONDS = 0.5
_RECALL_JOB = "recall hook"


class HookCall:
    def __init__(self) -> None:
        self.host = ""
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
        from ...api.memory import Memory

        self._memory = self._memory or Memory(self.workspace, daemon=True)
        return self._memory

    def covers(self, project: str) -> bool:
        """Whether this folder is in the workspace, or in a project that is mapped to it."""
        from pathlib import Path

        return self.memory.workspace.covers(Path(project))

    @property
    def chat(self) -> str | None:
        return self.text("chat") if self.get("chat") else None

    def _recall_here(self, text: str, session: str, host_chat: dict[str, Any], conversation: str | None) -> str:
        from ...api.host_chat import HostChat

        self.job = _RECALL_JOB
        so_far = HostChat(**host_chat).arguments(self.memory.workspace, text)
        return self.memory.context(
            text,
            session=session,
            chat=self.chat,
            conversation=conversation,
            timeout=max(0.0, self.seconds_left() - _MARGIN_SECONDS),
            before=so_far["before"],
            loaded=so_far["loaded"],
        ).text

    def recall(
        self,
        text: str,
        session: str,
        host_chat: dict[str, Any],
        conversation: str | None = None,
        project: str | None = None,
    ) -> str:
        """The context block for a message. It is empty in a `project` that the workspace doesn't cover.

        `host_chat` holds the fields of a `HostChat`.
        """
        if not text.strip():
            return ""
        if len(text) > 2 * _END_CHARS:
            text = f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"
        quick = quick_context(
            text,
            session,
            workspace=self.workspace,
            chat=self.chat,
            conversation=conversation,
            timeout=self.seconds_left() - _MARGIN_SECONDS,
            job=_RECALL_JOB,
            project=project,
            host_chat=host_chat,
        )
        if quick is None and project and not self.covers(project):
            return ""
        block = self._recall_here(text, session, host_chat, conversation) if quick is None else quick["text"]
        if not block and self.seconds_left() <= _MARGIN_SECONDS:
            raise BusyError("memory did not answer in time; run `memsearch doctor`")
        return block

    def record(self, failure: BaseException | None) -> None:
        if self.job or failure:
            from ...workspace.runs import record_run

            record_run(self.memory.workspace, self.job or _RECALL_JOB, error=failure)
