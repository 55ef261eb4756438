"""The relative links in a note, pointed anew when the note moves."""

import posixpath
import re
from os.path import lexists
from urllib.parse import unquote

from ...workspace.layout import Workspace
from ...workspace.notes.blocks import Kind, split_blocks
from ...workspace.writing.drafts import Draft
from ...workspace.writing.plans import Write

# A code span, which stays as it is, or the opening of a link and then its target.
_TARGET = re.compile(
    r"`[^`\n]{1,500}`"
    r"|(?:\]\( *<|^ {0,3}\[(?!\^)[^\]\n]{1,200}\]: +<|\b(?:src|href)=[\"'])(?P<wrapped>[^<>\"'\n]{1,500})"
    r"|(?:\]\( *|^ {0,3}\[(?!\^)[^\]\n]{1,200}\]: +(?=\S+(?: +[\"'(].*)?\s*$))(?P<bare>[^\s<>)]{1,500})"
    r"|\[\[(?P<wiki>\.\.?/[^\[\]|\n]{1,500})"
)
_NOT_RELATIVE = re.compile(r"[a-z][a-z\d+.-]*:|[/#?~\\]|www\.", re.IGNORECASE)


def _is_from_its_folder(workspace: Workspace, folder: str, target: str) -> bool:
    """Editors also find a file by its bare name or by its path from the workspace, and such a link needs no change.

    Whether a note or a private file exists has no say, since groups may read the result.
    """
    parts = unquote(re.split("[#?]", target)[0]).split("/")
    if _NOT_RELATIVE.match(target) or parts[0] == workspace.memory_dir.name:
        return False
    path = posixpath.normpath(posixpath.join(folder, *parts))
    if parts[0] in (".", "..") or "private" in map(str.casefold, parts) or path.casefold().endswith(".md"):
        return True
    return lexists(workspace.root / path) or lexists(workspace.root / f"{path}.md")


def follow_move(draft: Draft, path: str, to: str) -> None:
    """Make the links of the note, which the draft has moved from `path`, lead where they did."""
    was, now = posixpath.dirname(path), posixpath.dirname(to)

    def pointed(link: re.Match[str]) -> str:
        if link.lastgroup is None or not _is_from_its_folder(draft.workspace, was, link[link.lastgroup]):
            return link[0]
        target = link[link.lastgroup]
        file = re.split("[#?]", target)[0]
        place = posixpath.normpath(posixpath.join(was, file))
        moved = posixpath.relpath(f"/{to if unquote(place) == path else place}", f"/{now}")
        # Above the workspace, `relpath` would have to know the folders' names.
        moved = posixpath.join(posixpath.relpath("/", f"/{now}"), place) if place.startswith("..") else moved
        return link[0].removesuffix(target) + moved + "/" * file.endswith("/") + target[len(file) :]

    text = draft.file(to).text
    code = {n for block in split_blocks(text.plain()) if block.kind is Kind.CODE for n in range(block.start, block.end)}
    lines = [line if number in code else _TARGET.sub(pointed, line) for number, line in enumerate(text.lines)]
    if lines != list(text.lines):
        draft.include(Write(to, "".join(lines), "".join(text.lines)))
        draft.written.pop()  # The note says nothing new.
