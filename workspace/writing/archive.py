"""The archive, which takes what leaves MEMORY.md and the other kept notes. Only `forget` destroys text."""

from ..layout import Workspace
from ..notes.stamps import read_stamp, struck_out
from ..secrets.masking import redact
from .plans import Add, Source


def archive_path(workspace: Workspace) -> str:
    return workspace.relative(workspace.memory_dir / "private" / "memory-archive.md")


def outdated(workspace: Workspace, entry: str, home: str, headings: tuple[str, ...], successor: Source | None) -> Add:
    """The archive's record of an entry that stood under these headings of the note `home`.

    It is struck out, so that search gives it only as history, and cites its successor as its source.
    """
    stamp = read_stamp(redact(entry))
    struck = struck_out(" ".join(stamp.text.split()))
    title = f"Outdated in {' > '.join((home, *headings))}"
    sources = (successor,) if successor else ()
    return Add(archive_path(workspace), struck, (title,), stamp.day, stamp.origin, sources=sources)
