"""Accepting and rejecting what waits for the owner."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Literal

from ...language.subjects import unstated
from ...workspace.errors import AccessError, ChangedError, InputError
from ...workspace.notes.stamps import given_text
from ...workspace.secrets.masking import redact
from ...workspace.writing.forgotten import fingerprint, wording
from ...workspace.writing.placing import is_marked
from ...workspace.writing.plans import Add, Change, Origin, Remove, Update
from ...workspace.writing.review_queue import Proposal
from ...workspace.writing.writer import Writer
from ..judging.conflicts import with_conflicts
from ..judging.lines import Line
from .consolidation_log import log_entry
from .limits import Fitted, fit
from .material import Candidate, Job, Material
from .proposals import Proposals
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


def _old_line(proposal: Proposal, material: Material) -> Line | None:
    """The line that it takes out. None if it only adds, or if its change has been made. Raises if it is stale."""
    if proposal.has_lost_its_sources:
        raise ChangedError(
            f"proposal {proposal.id} wasn't accepted, since the line that it came from has been edited or removed; "
            "reject it, and use `memsearch remember` if it still holds"
        )
    lines = material.lines(proposal.path)
    found = [line for line in lines if proposal.old and wording(redact(line.raw)) == wording(proposal.old)]
    if not proposal.old or (not found and _is_written(proposal, material)):
        return None
    if not found:
        why = "has been edited or removed since"
    elif len({line.record.subject for line in found}) > 1:
        why = "stands under several headings"
    elif not (found := [line for line in found if line.editable]):
        why = "has other lines under it now, or another tool keeps it"
    else:
        return found[0]
    raise ChangedError(
        f"proposal {proposal.id} wasn't accepted, since the line of {proposal.path} that it would "
        f"{'change' if proposal.text else 'remove'} {why}; reject it, and change that line yourself if need be"
    )


def _is_written(proposal: Proposal, material: Material) -> bool:
    stated = (line for line in material.lines(proposal.path) if not unstated(line.record))
    return bool(proposal.text) and any(wording(line.text) == wording(proposal.text) for line in stated)


def _still_to_do(proposals: list[Proposal], material: Material) -> list[tuple[Proposal, Line | None]]:
    """What the files don't reflect yet of each proposal, with the line that it takes out unless another does."""
    to_do: list[tuple[Proposal, Line | None]] = []
    for proposal in proposals:
        old = _old_line(proposal, material)
        old = None if old in (taken for _, taken in to_do) else old
        if _is_written(proposal, material):
            # The owner may have edited it back into the words of the old line, which then stays.
            old = None if old and wording(old.text) == wording(proposal.text) else old
            proposal = replace(proposal, text="")
        if proposal.text or old:
            to_do.append((proposal, old))
    return to_do


def _stale(proposals: list[Proposal], material: Material) -> dict[Proposal, str]:
    reasons = {}
    for proposal in proposals:
        try:
            _old_line(proposal, material)
        except ChangedError as error:
            reasons[proposal] = str(error)
    return reasons


def _settle(decided: list[Proposal], material: Material) -> None:
    """The owner has had the last word on these, so a run that is surer of them doesn't write them either."""
    for proposal in decided:
        if proposal.text and proposal.day and not material.is_shared(proposal.path):
            material.ledger.settle(proposal.path, [fingerprint(proposal.text)], proposal.day)
    if decided:
        material.ledger.save()


def review(writer: Writer, accept: Choice, reject: Choice, edits: Mapping[int, str]) -> Review:
    """Write what is accepted, and take it and what is rejected off the queue, as one plan.

    A stale proposal is refused if it is named. "all" leaves it waiting, and says so.
    """
    workspace = writer.workspace
    with writer:
        queue = Proposals.of(workspace)
        queue.prune(writer.now.date())
        accepted, rejected = _chosen(accept, reject, queue), _chosen(reject, accept, queue)
        if set(accepted) & set(rejected):
            raise InputError("a proposal can't be both accepted and rejected; name it once")
        material = Material(workspace, Job.COMPRESS, writer.now.date())
        stale = _stale(accepted, material) if accept == "all" else {}
        accepted = [proposal for proposal in accepted if proposal not in stale]
        to_do = _still_to_do(_edited(accepted, edits, material), material)
        fitted = fit(material, [_change(*work, material) for work in to_do], writer.draft) if to_do else Fitted([])
        draft = writer.draft(fitted.changes)
        losses = [Candidate(item.path, item.text, (), item.private, replaces=old) for item, old in to_do if old]
        if losses and not writer.dry_run:
            draft.include(log_entry(workspace, writer.now, "review", {"accepted": len(accepted)}, losses))
            draft.written.pop()
        draft.withdrawn += (*accepted, *rejected)
        report = with_conflicts(writer.commit(draft), draft)
        if not writer.dry_run:
            _settle([item for item in draft.withdrawn if item.doubt], material)
    return Review(
        **vars(report),
        proposals=tuple(proposal for proposal in queue.waiting if proposal not in draft.withdrawn),
        accepted=tuple(proposal.id for proposal in accepted),
        rejected=tuple(proposal.id for proposal in rejected),
        notices=(*fitted.notices, *stale.values()),
    )
