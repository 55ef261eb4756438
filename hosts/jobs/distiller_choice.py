"""The distiller of a workspace's scheduled jobs: keeping the choice and its login, and saying what it means."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from ...adapters.host_model import HostModel
from ...adapters.language_models import HOST_MODELS, Model, configured_model, disclose, distiller_name
from ...upkeep.capturing.saved_chats import keeping_of_chats
from ...workspace.errors import MemsearchError, ServiceError
from ...workspace.layout import Workspace
from ...workspace.settings import CONFIG_PATH
from ..connect.host_files import FileEdit, JsonFile
from .runner import DISTILLING, Member
from .setups import Setup, read_setup, save_setup

log = logging.getLogger("agent_memsearch")

_VARIABLE = "MEMSEARCH_DISTILLER"
ADVICE = "`memsearch schedule install --distiller {}` has your agent's own model distil, which is the better way"


@dataclass(frozen=True)
class Choice:
    """`setup` has the variables that the choice needs, and `edit` puts it in the config file."""

    member: Member
    workspace: Workspace
    setup: Setup
    name: str
    was: str | None
    model: Model | None
    edit: FileEdit | None

    def save(self) -> None:
        save_setup(self.member.workspace, self.setup)
        if self.edit and self.edit.after != self.edit.before:
            self.edit.apply()

    def announce(self, dry_run: bool) -> None:
        if "capture" in self.setup.jobs:
            log.warning("%s", keeping_of_chats(self.workspace))
        if not set(self.setup.jobs) & set(DISTILLING) and not self.edit:
            return
        said = f"{self.member.label}'s distiller {'would be' if dry_run else 'is'} {self.name}"
        said += f", and no longer {self.was}" if self.was not in (None, self.name) else ""
        said += f", by the setting in {self.edit.path}" if self.edit else ""
        if self.model:
            log.warning("%s", said)
            disclose(self.workspace, self.model, dry_run=dry_run, again=True)
        else:
            log.warning("%s; %s", said, ADVICE.format("|".join(HOST_MODELS)))


def scheduled_workspace(member: Member, setup: Setup) -> Workspace:
    """The workspace with the settings that its jobs get, whatever this shell has."""
    return setup.member(member.workspace).open(setup.environment())


def choose(member: Member, setup: Setup, asked: str | None, env: Mapping[str, str]) -> Choice:
    """What was asked for goes in the config file, so that runs by hand use it too and no later install loses it."""
    earlier, was, edit = read_setup(member.workspace), None, None
    variables = dict(setup.variables)
    if earlier:
        with suppress(MemsearchError):
            was = distiller_name(scheduled_workspace(member, earlier).settings)
        if _VARIABLE in earlier.variables:
            variables.setdefault(_VARIABLE, earlier.variables[_VARIABLE])
    if asked is not None:
        variables.pop(_VARIABLE, None)
        config = JsonFile(member.config or member.workspace / CONFIG_PATH)
        config.data["distiller"] = asked
        edit = config.edit()
    setup = replace(setup, variables=variables, told_of_chats=earlier is None or earlier.told_of_chats)
    workspace = scheduled_workspace(member, setup)
    name = distiller_name(workspace.settings, asked)
    model = configured_model(workspace, env, name) if edit or set(setup.jobs) & set(DISTILLING) else None
    if isinstance(model, HostModel):
        try:
            model.find()
        except ServiceError as error:
            raise ServiceError(f"no job was changed, since {error}") from None
        setup = replace(setup, login=model.login_variables())
    return Choice(member, workspace, setup, name, was, model, edit)
