"""`Memory`, put together from one class for each kind of work."""

from .auditing import Auditing
from .capturing import Capturing
from .reading import Reading
from .watching import Watching


class Memory(
    Reading,
    Capturing,
    Watching,
    Auditing,
):
    """One agent's workspace. Safe to share between threads."""
