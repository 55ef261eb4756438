"""What the agents' own models have in common: each is asked through its host's program, with the host's login."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from ..workspace.errors import ServiceError
from .model_programs import run_program

# What a host says is sorted by these and never quoted: it may repeat the prompt, and errors end up in logs.
_CAUSES = {
    r"unknown (?:option|command)|unexpected argument|unrecognized subcommand|required option": (
        "doesn't take the options that keep the brief apart; upgrade it"
    ),
    r"\b429\b|(?:rate|usage|session|weekly).limit|hit your limit|quota|credit balance": (
        "has reached a usage limit; try again later, or check the account"
    ),
    r"\b40[13]\b|logged in|\blog ?in\b|\bsign in\b|unauthori[sz]ed|authenticat|api.key|credential"
    r"|environment variable": "is not logged in; {login}",
    r"\b413\b|too long|context.(?:window|length)": "found the brief too long for its model; lower llm_max_chars",
    r"\b5\d\d\b|overloaded|high demand|connect|network|timed out|fetch failed|error sending request": (
        "can't reach its model; check the network, or try again later"
    ),
}


def json_objects(printed: str) -> Iterator[dict[str, Any]]:
    """Those that start a line. Hosts and their plugins log other lines among them."""
    for start in re.finditer(r"^\{", printed, re.MULTILINE):
        with suppress(ValueError, RecursionError):
            yield json.JSONDecoder().raw_decode(printed, start.start())[0]


@dataclass(frozen=True)
class HostModel:
    """The model gets the brief and nothing else: no tools, instruction files or hooks, and no transcript is kept."""

    root: Path
    timeout: float
    env: Mapping[str, str] = field(repr=False)

    title: ClassVar[str]
    program: ClassVar[str]
    login: ClassVar[str]
    """How to log in."""
    trial: ClassVar[str]
    """A command that shows what is wrong, and sends no note."""

    @property
    def destination(self) -> str:
        return f"the model that {self.title} is set to use, under its login"

    def find(self) -> Path:
        """The host's program."""
        if found := shutil.which(self.program, path=self.env.get("PATH")):
            return Path(found).absolute()
        raise ServiceError(
            f"the `{self.program}` command is not on PATH; install {self.title} or add its folder to PATH "
            "(then run `memsearch schedule install` again if jobs are scheduled), or choose another --distiller"
        )

    def login_variables(self) -> dict[str, str]:
        """Those by which the host may find its model and its login, and which a scheduler would not pass on."""
        names = re.compile("|".join(["USER|NODE_EXTRA_CA_CERTS", *self._login_patterns()]))
        return {name: value for name, value in sorted(self.env.items()) if names.fullmatch(name)}

    def reply(self, instructions: str, material: str) -> str:
        # Hosts read instructions and settings from the folder that they start in.
        with TemporaryDirectory(prefix="memsearch-", ignore_cleanup_errors=True) as scratch:
            return self._ask(instructions, material, Path(scratch))

    def _login_patterns(self) -> list[str]:
        raise NotImplementedError

    def _ask(self, instructions: str, material: str, scratch: Path) -> str:
        raise NotImplementedError

    def _run(
        self, arguments: Sequence[str], prompt: str, env: Mapping[str, str], scratch: Path
    ) -> subprocess.CompletedProcess[str]:
        program = self.find()
        try:
            return run_program([program, *arguments], prompt, {**env, "PWD": str(scratch)}, scratch, self.timeout)
        except OSError as error:
            raise ServiceError(f"{program} can't be run ({error.strerror}); reinstall {self.title}") from None

    def _failure(self, done: subprocess.CompletedProcess[str], reported: object = None) -> ServiceError:
        """`reported` is the error in the host's own JSON, which says more than its log does."""
        for said in (str(reported or ""), done.stderr):
            for pattern, cause in _CAUSES.items():
                if re.search(pattern, said, re.IGNORECASE):
                    return ServiceError(f"{self.title} {cause.format(login=self.login)}")
        return ServiceError(f"{self.title} gave no reply (status {done.returncode}); run `{self.trial}` to see why")
