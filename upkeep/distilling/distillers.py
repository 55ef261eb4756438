"""The three sources of plans: built in, a language model, and the agent itself."""

from dataclasses import dataclass, field
from typing import Protocol

from ...embeddings.encoder import Encoder
from ...workspace.errors import InputError, ServiceError
from .briefs import Brief, briefs
from .domains import domain_of
from .extraction import extract
from .material import Material
from .plan_checks import Checked, Plan, PlanChecker, plan_in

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
    """Unless `partial`, one refused change refuses the plan: its author is there to mend it."""

    encoder: Encoder
    plan: Plan
    partial: bool = False
    name: str = "the agent's plan"

    def prepare(self, material: Material) -> None:
        pass

    def distil(self, material: Material) -> Checked:
        checker = PlanChecker(material, self.encoder)
        try:
            checker.check(self.plan)
            if checker.checked.faults and not self.partial:
                raise InputError(_listed(checker.checked.faults))
        except InputError as error:
            raise InputError(f"the plan is refused: {error}; nothing was changed, so mend it by --brief") from None
        return checker.checked


@dataclass
class Asking:
    """Asks about shared files with shared text alone, then about the rest.

    Nobody is there to mend a plan, so a few unsupported changes are only left out. Too many discredit the others.
    """

    encoder: Encoder
    model: LanguageModel
    name: str = "a language model"
    _replies: list[tuple[Brief, bool, Plan]] = field(default_factory=list)

    def prepare(self, material: Material) -> None:
        budget, domain = material.workspace.settings.llm_max_chars, domain_of(material)
        for shared in (True, False):
            for brief in briefs(material, shared=shared, domain=domain, budget=budget):
                try:
                    self._replies.append((brief, shared, plan_in(self.model.reply(brief.instructions, brief.data))))
                except InputError as error:
                    raise _unusable(error) from None

    def distil(self, material: Material) -> Checked:
        checker = PlanChecker(material, self.encoder)
        try:
            for brief, shared, plan in self._replies:
                checker.check(plan, brief, shared=shared)
        except InputError as error:
            raise _unusable(error) from None
        checked = checker.checked
        if len(checked.faults) > len(checked.candidates):
            raise _unusable(_listed(checked.faults))
        return checked


def _unusable(cause: object) -> ServiceError:
    return ServiceError(
        f"the language model's plan can't be used: {cause}; nothing was changed. "
        "Try again, try a larger model, or pass --distiller builtin"
    )
