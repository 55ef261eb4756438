"""The three sources of plans: built in, a language model, and the agent itself."""

from dataclasses import dataclass, field
from typing import Protocol

from ...embeddings.encoder import Encoder
from ...workspace.errors import InputError, ServiceError
from ...workspace.writing.plans import Source
from .briefs import Brief, asked_section, briefs
from .extraction import extract
from .material import Material
from .plan_checks import Checked, PlanChecker
from .plan_format import Plan, plan_in

_FAULTS_SHOWN = 5


class LanguageModel(Protocol):
    def reply(self, instructions: str, material: str) -> str:
        """The whole reply. Raises `ServiceError` if there is none."""
        ...


class Distiller(Protocol):
    name: str

    def prepare(self, material: Material) -> None:
        """Do what is slow. The writers' lock is not held, so the files may change afterwards."""

    def distil(self, material: Material) -> Checked:
        """The candidates, for the files as they are now."""
        ...


def _cited(plan: Plan) -> set[Source]:
    return {source for change in plan if not isinstance(change, str) for source in change.sources}


def _listed(faults: list[str]) -> str:
    more = len(faults) - _FAULTS_SHOWN
    return "; ".join([*faults[:_FAULTS_SHOWN], *([f"and {more} more"] if more > 0 else [])])


@dataclass
class BuiltIn:
    encoder: Encoder
    name: str = "built in"
    _made: tuple[list[object], Checked] | None = None

    def prepare(self, material: Material) -> None:
        self.distil(material)

    def distil(self, material: Material) -> Checked:
        basis: list[object] = [*material.statements, *map(material.lines, material.targets)]
        if self._made is None or self._made[0] != basis:
            self._made = basis, Checked(extract(material, self.encoder))
        return self._made[1]


@dataclass
class AgentPlan:
    """Unless `partial`, one change that can't be written refuses the plan: its author is there to mend it."""

    encoder: Encoder
    plan: Plan
    partial: bool = False
    name: str = "the agent's plan"

    def prepare(self, material: Material) -> None:
        self.distil(material)  # So that the model is loaded before the lock is taken.

    def distil(self, material: Material) -> Checked:
        checker = PlanChecker(material, self.encoder)
        try:
            checker.check(self.plan)
        except InputError as error:
            raise InputError(f"the plan is refused: {error}; nothing was changed, so mend it by --brief") from None
        if checker.checked.faults and not self.partial:
            raise InputError(
                f"the plan is refused: {_listed(checker.checked.faults)}; "
                "nothing was changed, so mend it by --brief, or pass --partial to write the rest"
            )
        return checker.checked


@dataclass
class Asking:
    """Asks about shared files with shared text alone, then about the rest.

    Nobody is there to mend a plan, so unsupported changes are only left out. A model has failed if it gives no other.
    """

    encoder: Encoder
    model: LanguageModel
    name: str = "a language model"
    _replies: list[tuple[Brief, bool, Plan]] = field(default_factory=list)

    def prepare(self, material: Material) -> None:
        budget = material.workspace.settings.llm_max_chars
        for shared in (True, False):
            taken = {source for _, _, plan in self._replies for source in _cited(plan)}
            for brief in briefs(material, shared=shared, budget=budget, taken=taken):
                try:
                    self._replies.append((brief, shared, plan_in(self.model.reply(brief.instructions, brief.data))))
                except InputError as error:
                    raise _unusable(error) from None
        self.distil(material)  # So that the model is loaded before the lock is taken.

    def distil(self, material: Material) -> Checked:
        checker = PlanChecker(material, self.encoder)
        try:
            for brief, shared, plan in self._replies:
                checker.check(plan, brief, shared=shared)
        except InputError as error:
            raise _unusable(error) from None
        checked = checker.checked
        if checked.refused and not (checked.candidates or checked.removals):
            raise _unusable(_listed(checked.faults))
        for brief, shared, plan in self._replies:
            # A line that a change cites is shown again, unless that change is written or waits for the owner.
            doubted = (each for each in checked.candidates if each.doubt and each.private is not shared)
            cited = _cited(plan).difference(*(each.sources for each in doubted))
            checked.passed_over += [
                (asked_section(material.job, shared), statement)
                for statement in brief.statements
                if cited.isdisjoint(statement.sources)
            ]
        return checked


def _unusable(cause: object) -> ServiceError:
    return ServiceError(
        f"the language model's plan can't be used: {cause}; nothing was changed. "
        "Try again, try a larger model, or pass --distiller builtin"
    )
