"""`Memory`, put together from one class for each kind of work."""

from .auditing import Auditing
from .capturing import Capturing
from .distilling import Distilling
from .monitoring import Monitoring
from .reading import Reading
from .writing import Writing


class Memory(
    Reading,
    Writing,
    Capturing,
    Distilling,
    Monitoring,
    Auditing,
):
    """One agent's workspace. Safe to share between threads."""
