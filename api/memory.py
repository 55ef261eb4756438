"""`Memory`, put together from one class for each kind of work."""

from .capturing import Capturing
from .reading import Reading


class Memory(
    Reading,
    Capturing,
):
    """One agent's workspace. Safe to share between threads."""
