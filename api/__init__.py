"""The public Python API: `Memory`, the records that it returns and the errors that it raises.

Names load on first use, so that the daemon's client, which lives in this package, starts fast.
"""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would cost the client a tenth of its run.
if TYPE_CHECKING:
    from .exports import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if not (name[:1].isupper() or name == "__all__"):  # A name in lower case is one of our modules.
            raise AttributeError(name)
        return getattr(import_module(".exports", __name__), name)
