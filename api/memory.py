"""`Memory`, put together from one class for each kind of work."""

from .auditing import Auditing
from .capturing import Capturing
from .distilling import Distilling
from .inspecting import Inspecting
from .monitoring import Monitoring
from .reading import Reading
from .revising import Revising
from .writing import Writing


class Memory(
    Reading,
    Writing,
    Capturing,
    Distilling,
    Monitoring,
    Auditing,
    Inspecting,
    Revising,
):
    """One agent's workspace. Safe to share between threads."""
