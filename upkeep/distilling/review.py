"""Accepting and rejecting what waits for the owner."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Literal

from ...language.subjects import unstated
from ...workspace.errors import AccessError, InputError
from ...workspace.notes.stamps import given_text
from ...workspace.writing.forgotten import fingerprint, wording
from ...workspace.writing.placing import is_marked
from ...workspace.writing.plans import Add, Change, Origin, Remove, Update
from ...workspace.writing.writer import Writer
from ..judging.conflicts import with_conflicts
from ..judging.lines import Line
from .consolidation_log import log_entry
from .limits import Fitted, fit
from .material import Candidate, Job, Material
from .proposals import Proposal, Proposals
from .results import Review

Choice = Collection[int] | Literal["all"]


def _chosen(choice: Choice, other: Choice, queue: Proposals) -> list[Proposal]:
    """With "all", every proposal that the other choice doesn't name."""
    if choice == "all":
        return [proposal for proposal in queue.waiting if other == "all" or proposal.id not in other]
    if missing := set(choice) - {proposal.id for proposal in queue.waiting}:
        raise InputError(f"no proposal {min(missing)} is waiting; `memsearch review` lists them")
    return [proposal for proposal in queue.waiting if proposal.id in choice]


def _edited(accepted: list[Proposal], edits: Mapping[int, str], material: Material) -> list[Proposal]:
    """The accepted proposals, each in the owner's words if they gave any."""
    worded = {proposal.id: proposal for proposal in accepted}
    for number, typed in edits.items():
        if number not in worded or not worded[number].text:
            raise InputError(f"proposal {number} can't be edited; it has to be accepted, and to write something")
        if not any(map(str.isalnum, text := given_text(typed))):
            raise InputError(f"the text for proposal {number} is empty; say what to write, or reject it")
        if is_marked(typed) and material.is_shared(path := worded[number].path):
            raise AccessError(f"groups read {path}; reject proposal {number}, and remember the private fact instead")
        worded[number] = replace(worded[number], text=text)
    return list(worded.values())


def _change(proposal: Proposal, old: Line | None, material: Material) -> Change:
    path, text, day, sources = proposal.path, proposal.text, proposal.day, proposal.sources
    # The owner has made it their own, so it is never evicted for room.
    if old is None:
        outside = material.outside(path, proposal.heading)
        return Add(path, text, (proposal.heading,), day, Origin.OWNER, outside, sources=sources, approved=True)
    if text:
        return Update(path, old.number, old.raw, text, day, Origin.OWNER, sources=sources, approved=True)
    cause = next(iter(sources), None)
    return Remove(path, old.number, old.raw, retired=True, successor=cause, sources=sources, approved=True)


def _still_to_do(proposals: list[Proposal], material: Material) -> list[tuple[Proposal, Line | None]]:
    """Each proposal that the files don't reflect yet, with the line that it takes out if that is still there."""
    to_do: list[tuple[Proposal, Line | None]] = []
    for proposal in proposals:
        lines = {wording(line.text) for line in material.lines(proposal.path) if not unstated(line.record)}
        replaced = [line for line in material.lines(proposal.path) if wording(line.raw) == wording(proposal.old or "")]
        # The same words may stand under two subjects, and a proposal doesn't say which it meant.
        replaced = replaced if len({line.record.subject for line in replaced}) == 1 else []
        old = next((line for line in replaced if line.editable and line not in (o for _, o in to_do)), None)
        if wording(proposal.text) not in lines if proposal.text else old:
            to_do.append((proposal, old))
    return to_do


def _settle(decided: list[Proposal], material: Material) -> None:
    """The owner has had the last word on these, so a run that is surer of them doesn't write them either."""
    for proposal in decided:
        if proposal.text and proposal.day and not material.is_shared(proposal.path):
            material.ledger.settle(proposal.path, [fingerprint(proposal.text)], proposal.day)
    if decided:
        material.ledger.save()


def review(writer: Writer, accept: Choice, reject: Choice, edits: Mapping[int, str]) -> Review:
    """Write what is accepted, as one plan, and drop it and what is rejected from the queue."""
    workspace = writer.workspace
    with writer:
        queue = Proposals.of(workspace)
        queue.prune(writer.now.date())
        accepted, rejected = _chosen(accept, reject, queue), _chosen(reject, accept, queue)
        if set(accepted) & set(rejected):
            raise InputError("a proposal can't be both accepted and rejected; name it once")
        material = Material(workspace, Job.COMPRESS, writer.now.date())
        to_do = _still_to_do(_edited(accepted, edits, material), material)
        fitted = fit(material, [_change(*work, material) for work in to_do], writer.draft) if to_do else Fitted([])
        draft = writer.draft(fitted.changes)
        losses = [Candidate(item.path, item.text, (), item.private, replaces=old) for item, old in to_do if old]
        if losses and not writer.dry_run:
            draft.include(log_entry(workspace, writer.now, "review", {"accepted": len(accepted)}, losses))
            draft.written.pop()
        report = with_conflicts(writer.commit(draft), draft)
        queue.waiting = [proposal for proposal in queue.waiting if proposal not in (*accepted, *rejected)]
        if not writer.dry_run:
            _settle([item for item in (*accepted, *rejected) if item.doubt], material)
            queue.save(workspace)
    return Review(
        **vars(report),
        proposals=tuple(queue.waiting),
        accepted=tuple(proposal.id for proposal in accepted),
        rejected=tuple(proposal.id for proposal in rejected),
        notices=fitted.notices,
    )
