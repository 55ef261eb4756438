"""Placing candidates among what a file says already: each is new, known, a change, or out of date."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import cached_property

import numpy as np

from ...embeddings.calibration import Scale, measure_scales
from ...embeddings.encoder import Encoder
from ...language.markup import bare
from ...language.sentences import split
from ...workspace.forgotten import wording
from ..judging.judge import Judge, Verdict
from .kept_lines import Line
from .material import Candidate, Job, Material

_NEIGHBOURS = 3
_SLACK = 0.15
_ASIDE = re.compile(r",? (?:because|since|as|so)\b| [—–] |; |，?(?:因为|原因|以免|避免)|；")


class Outcome(StrEnum):
    PLACED = "placed"
    KNOWN = "already in memory"
    OUTDATED = "a later entry says otherwise"
    NO_NEWS = "changes nothing"


@dataclass(eq=False)
class _Held:
    """A line of the file, or a candidate that is to join it. `confirmed` means that a newer note repeats it."""

    text: str
    day: date | None
    line: Line | None = None
    candidate: Candidate | None = None
    confirmed: bool = False

    @cached_property
    def wording(self) -> str:
        return wording(self.text)


def _claim(text: str) -> str:
    """The statement without its reason, which would hide that it changes an earlier one."""
    claim = _ASIDE.split(text, maxsplit=1)[0]
    return claim if len(claim) >= len(text) / 4 else text


class Comparer:
    """What every shelf of one run shares. Each text is embedded once."""

    def __init__(self, encoder: Encoder, threshold: float) -> None:
        self._encoder = encoder
        self._threshold = threshold
        self._vectors: dict[str, np.ndarray] = {}

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._encoder, self._threshold)

    @cached_property
    def _scales(self) -> list[Scale]:
        return list(measure_scales(self._encoder).values())

    def _vector(self, text: str) -> np.ndarray:
        if text not in self._vectors:
            self._vectors[text] = self._encoder.encode([bare(text)])[0]
        return self._vectors[text]

    def nearest(self, text: str, others: list[str]) -> list[int]:
        """The places of the few texts that may be on the same subject, nearest first."""
        if not others:
            return []
        cosines = np.array([self._vector(other) for other in others]) @ self._vector(text)
        best = np.argsort(-cosines, kind="stable")[:_NEIGHBOURS].tolist()
        return [
            n for n in best if max(scale.line(float(cosines[n])) for scale in self._scales) >= self._threshold - _SLACK
        ]

    def verdict(self, old: str, new: str) -> Verdict:
        judge = self._judge
        whole = judge.compare(old, new).verdict
        claims = _claim(old), _claim(new)
        if whole is Verdict.DISTINCT and claims != (old, new) and judge.compare(*claims).verdict is Verdict.UPDATE:
            return Verdict.UPDATE
        return whole


class Shelf:
    """The file `path` as its readers see it, with the candidates placed so far. Give it the newest first.

    `lines` may hold those of other files that the same readers see. They make a candidate known, but never change.
    """

    def __init__(self, path: str, lines: Iterable[Line], material: Material, comparer: Comparer) -> None:
        self.path = path
        self._material = material
        self._comparer = comparer
        self._held: list[_Held] = []
        self._removals: list[Candidate] = []
        for line in lines:
            self._held.append(_Held(line.text, line.day, line))
            if len(sentences := split(line.text)) > 1:
                self._held += [_Held(sentence, line.day, replace(line, editable=False)) for sentence in sentences]

    @property
    def placed(self) -> list[Candidate]:
        """What is to change in the file, oldest first."""
        return [*self._removals, *(held.candidate for held in reversed(self._held) if held.candidate)]

    def follow(self, other: "Shelf") -> None:
        """Take it that what is placed on the other shelf has been written."""
        for candidate in other.placed:
            self._drop(candidate.replaces)
            self._held += [_Held(candidate.text, candidate.day)] if candidate.text else []

    def _drop(self, line: Line | None) -> bool:
        place = line and (line.path, line.number)
        kept = [held for held in self._held if not (held.line and (held.line.path, held.line.number) == place)]
        dropped, self._held = len(kept) < len(self._held), kept
        return dropped

    def _put(self, candidate: Candidate, replaces: Line | None = None) -> Outcome:
        if replaces and not self._drop(replaces):
            return Outcome.OUTDATED
        candidate = replace(candidate, path=self.path, replaces=replaces)
        if candidate.text:
            self._held.append(_Held(candidate.text, candidate.day, candidate=candidate))
        else:
            self._removals.append(candidate)
        return Outcome.PLACED

    def place(self, candidate: Candidate) -> Outcome:
        if candidate.replaces and candidate.replaces.path == self.path:
            return self._put(candidate, candidate.replaces)
        if not candidate.text:
            return Outcome.NO_NEWS
        text, said = candidate.text, wording(candidate.text)
        # That another file has just taken the news doesn't keep this one from being out of date.
        present = [held for held in self._held if held.line or held.candidate or not candidate.only_update]
        if same := next((held for held in present if held.wording == said), None):
            return self._repeat(same, candidate)
        near = [present[place] for place in self._comparer.nearest(text, [held.text for held in present])]
        verdicts = [(held, self._comparer.verdict(held.text, text)) for held in near]
        for wanted, act in ((Verdict.DUPLICATE, self._repeat), (Verdict.UPDATE, self._change)):
            if held := next((held for held, verdict in verdicts if verdict is wanted), None):
                return act(held, candidate)
        if candidate.only_update:
            return Outcome.NO_NEWS
        for held in filter(self._is_ours, near):
            if self._comparer.verdict(text, held.text) is Verdict.DUPLICATE:
                return self._extend(held, candidate)
        return self._put(candidate)

    def _is_editable(self, line: Line | None) -> bool:
        return line is not None and line.editable and line.path == self.path

    def _is_ours(self, held: _Held) -> bool:
        written = held.line is not None and self._is_editable(held.line) and self._material.is_ours(held.line)
        return written or held.candidate is not None

    def _repeat(self, held: _Held, candidate: Candidate) -> Outcome:
        held.confirmed = True
        if held.candidate:
            held.candidate = replace(held.candidate, statements=held.candidate.statements + candidate.statements)
        return Outcome.KNOWN

    def _extend(self, held: _Held, candidate: Candidate) -> Outcome:
        """The candidate says all that an entry of ours does, and more."""
        if not held.candidate:
            return self._put(candidate, held.line)
        statements = candidate.statements + held.candidate.statements
        fuller = replace(held.candidate, text=candidate.text, statements=statements)
        self._held[self._held.index(held)] = _Held(fuller.text, fuller.day, candidate=fuller)
        return Outcome.KNOWN

    def _change(self, held: _Held, candidate: Candidate) -> Outcome:
        # A line with no date is taken to be older than this week's notes, and newer than those being compressed.
        later = held.day > candidate.day if held.day else self._material.job is Job.COMPRESS
        if later or held.confirmed or held.line is None:
            return Outcome.OUTDATED
        # A much longer line says other things too, which would go with it.
        whole = self._is_editable(held.line) and len(_claim(held.text)) <= 2 * len(candidate.text)
        alone = len(split(held.text)) == 1
        return self._put(candidate, held.line if whole and alone else None)
