"""`Memory`, put together from one class for each kind of work."""

from .reading import Reading


class Memory(
    Reading,
):
    """One agent's workspace. Safe to share between threads."""
