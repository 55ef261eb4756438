"""`forget --purge`: scrubbing forgotten text, and what says the same in other words, from the journal and the queue."""

from collections.abc import Iterable, Iterator, Sequence

from ...workspace.annotations.ids import entry_of
from ...workspace.annotations.store import Cues, as_line
from ...workspace.files.jsonfiles import scratch_of
from ...workspace.privacy.layers import Layer, Note
from ...workspace.writing.forgotten import fingerprint
from ...workspace.writing.history import scrub
from ...workspace.writing.journal import Journal
from ...workspace.writing.writer import Writer
from ..distilling.proposals import Proposals
from .matching import Query, matches_in
from .reach import Reach

_LOOSE_TEXT = Note("journal.md", Layer.OTHER, None, shared=False)


def fingerprints_of(texts: Iterable[str]) -> set[str]:
    """One for each line that has words."""
    return {fingerprint(line) for text in texts for line in text.split("\n") if any(map(str.isalnum, line))}


def kin_of(reach: Reach, cues: Sequence[Cues], journal: Journal) -> list[set[str]]:
    """Fingerprints of what is being forgotten, in sets that a purge must take whole.

    A line belongs with its source, its cues and what was proposed from it. Once it is gone, nothing else says so.
    """
    decided = (each for record in journal.records() for each in (*record.withdraws, *record.restores))
    texts = {entry: list(lines) for entry, lines in reach.entries.items()}
    for each in cues:
        texts.get(each.at, []).append(as_line(each))
    for proposal in (*reach.waiting, *decided):
        for anchor in proposal.anchors:
            texts.get(entry_of(anchor), []).append(proposal.text)
    sets = [*map(fingerprints_of, texts.values()), *(fingerprints_of(line.raw for line in kin) for kin in reach.kin)]
    return [each for each in sets if len(each) > 1]


def _with_kin(fingerprints: set[str], journal: Journal) -> set[str]:
    sets = [set(kin) for record in journal.records() for kin in record.kin]
    while more := set[str]().union(*(each for each in sets if each & fingerprints)) - fingerprints:
        fingerprints = fingerprints | more
    return fingerprints


def _forgotten_earlier(query: Query, journal: Journal) -> Iterator[str]:
    steps = (step for record in journal.records() if record.command == "forget" for step in record.steps)
    for hunk in (hunk for step in steps for hunk in step.hunks):
        if query.in_line(" ".join(hunk.removed)):
            yield from hunk.removed


def purge_text(writer: Writer, query: Query | None, lines: Sequence[str]) -> None:
    """Scrub the removed lines, and with a `query` also what matches it but left the notes earlier."""
    workspace, journal = writer.workspace, writer.journal
    earlier = _forgotten_earlier(query, journal) if query else ()
    purged = _with_kin(fingerprints_of([*lines, *earlier]), journal)

    def doomed(given: Sequence[str]) -> set[int]:
        # A change's text is journalled without its bullet, so it may open with a time of day.
        same = {number for number, line in enumerate(given) if {fingerprint(line), fingerprint(f"- {line}")} & purged}
        matches = matches_in(_LOOSE_TEXT, "\n".join(line.rstrip("\r\n") for line in given), query) if query else ()
        return same.union(*(match.part for match in matches))

    scrub(journal, doomed)
    queue = Proposals.of(workspace)
    queue.waiting = [each for each in queue.waiting if purged.isdisjoint(fingerprints_of([each.text]))]
    queue.save(workspace)
    # A half-written or damaged queue may hold the text too.
    path = Proposals.path(workspace)
    for copy in (scratch_of(path), *path.parent.glob(f"{path.name}.kept-*")):
        copy.unlink(missing_ok=True)
