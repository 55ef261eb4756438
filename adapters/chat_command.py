"""A language model behind a command of the user's."""

import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..workspace.errors import ServiceError, SettingsError
from ..workspace.files.text import printable
from ..workspace.files.tilde import expanded
from ..workspace.secrets.masking import redact
from .model_programs import run_program

_QUOTE_BYTES = 12


def _excerpt(said: str, material: str) -> str:
    """The end of what a program said, unless it quotes the notes."""
    excerpt, notes = (" ".join(printable(redact(text)).split()) for text in (said, material))
    end, sent = excerpt[-200:].encode(), notes.encode()
    quotes = any(end[start : start + _QUOTE_BYTES] in sent for start in range(len(end) - _QUOTE_BYTES + 1))
    return "" if quotes else end.decode()


@dataclass(frozen=True)
class ChatCommand:
    """A program that reads a prompt on stdin and prints its reply. `command` is split as a shell would."""

    command: str
    timeout: float
    env: Mapping[str, str] = field(repr=False)
    folder: Path

    @property
    def destination(self) -> str:
        """The program alone, since its arguments may hold a key."""
        return f"the program {Path(self._argv()[0]).name} in llm_command, and wherever that sends them"

    def find(self) -> Path:
        program = self._argv()[0]
        if found := shutil.which(self.folder / program if "/" in program else program, path=self.env.get("PATH")):
            return Path(found)
        raise ServiceError("llm_command's program is not found; give its full path")

    def reply(self, instructions: str, material: str) -> str:
        try:
            done = run_program(self._argv(), f"{instructions}\n\n{material}", self.env, self.folder, self.timeout)
        except OSError as error:
            raise ServiceError(f"llm_command can't be run ({error.strerror}); give the program's full path") from None
        if done.returncode:
            cause = f" ({said})" if (said := _excerpt(done.stderr, material)) else ""
            raise ServiceError(f"llm_command failed with status {done.returncode}{cause}; try it by hand")
        return done.stdout

    def _argv(self) -> list[str]:
        try:
            program, *arguments = shlex.split(self.command)
            if "\0" in self.command:
                raise ValueError("it holds a null byte")
            return [str(expanded(program)) if program.startswith("~") else program, *arguments]
        except ValueError as error:
            raise SettingsError(f"llm_command is not a command line ({error}); correct it") from None
