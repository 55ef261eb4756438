"""`Memory`, put together from one class for each kind of work."""

from .auditing import Auditing
from .capturing import Capturing
from .distilling import Distilling
from .reading import Reading
from .watching import Watching
from .writing import Writing


class Memory(
    Reading,
    Writing,
    Capturing,
    Distilling,
    Watching,
    Auditing,
):
    """One agent's workspace. Safe to share between threads."""
