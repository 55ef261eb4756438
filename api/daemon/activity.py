"""What the daemon is busy with, so that background work gives way to callers, and it leaves only when idle."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager


class Activity:
    def __init__(self) -> None:
        self.leaving = threading.Event()
        self.idle_seconds = 3600.0
        self._changed = threading.Condition()
        self._running = {"requests": 0, "jobs": 0}
        self._last = time.monotonic()

    @contextmanager
    def _counted(self, kind: str) -> Iterator[None]:
        with self._changed:
            self._running[kind] += 1
        try:
            yield
        finally:
            with self._changed:
                self._running[kind] -= 1
                self._last = time.monotonic()
                self._changed.notify_all()

    def request(self) -> AbstractContextManager[None]:
        return self._counted("requests")

    def job(self) -> AbstractContextManager[None]:
        return self._counted("jobs")

    def is_idle(self) -> bool:
        with self._changed:
            return not any(self._running.values()) and time.monotonic() - self._last > self.idle_seconds

    def wait_for_requests(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._running["requests"], seconds)

    def wait_until_done(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not any(self._running.values()), seconds)


activity = Activity()
