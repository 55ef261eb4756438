"""Building the index behind the page, which works meanwhile."""

import threading

from ...api.memory import Memory
from ...workspace.runs import error_message

_PATIENCE = 1.5


class Indexing:
    """`error` says why the build failed, if it did."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.running = False
        self.error = ""

    def start(self) -> None:
        if not self.running:
            self.running, self.error = True, ""
            threading.Thread(target=self._build, daemon=True).start()

    @property
    def timeout(self) -> float | None:
        """How long a search may wait for vectors."""
        return _PATIENCE if self.running or self.error else None

    def _build(self) -> None:
        try:
            memory = self._memory.reopened()
            memory.index()
            memory.search("warm up", session="main", k=1)
        except Exception as error:
            self.error = error_message(error)
        self.running = False
