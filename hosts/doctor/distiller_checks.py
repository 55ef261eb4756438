"""What `doctor` checks about the distiller. It asks no model."""

from collections.abc import Iterator, Mapping

from ...adapters.chat_endpoint import ChatEndpoint
from ...adapters.host_model import HostModel
from ...adapters.language_models import HOST_MODELS, configured_model, distiller_name
from ...api.memory import Memory
from ...workspace.layout import Workspace
from ..jobs.distiller_choice import ADVICE, scheduled_workspace
from ..jobs.runner import DISTILLING
from ..jobs.setups import read_setup
from .findings import Finding, Level


def _in_use(workspace: Workspace, env: Mapping[str, str]) -> str:
    model = configured_model(workspace, env)
    if model is None:
        return f"builtin, which keeps notes on this machine; {ADVICE.format('|'.join(HOST_MODELS))}"
    found = "" if isinstance(model, ChatEndpoint) else f"; found {model.find()}"
    return f"{distiller_name(workspace.settings)}, which sends notes to {model.destination}{found}"


def distiller(memory: Memory) -> Iterator[Finding]:
    by_hand = _in_use(memory.workspace, memory.env)
    yield Finding("distiller", Level.OK, by_hand)
    setup = read_setup(memory.workspace.root)
    if setup is None or not set(setup.jobs) & set(DISTILLING):
        return
    workspace = scheduled_workspace(setup.member(memory.workspace.root), setup)
    if (scheduled := _in_use(workspace, setup.environment())) != by_hand:
        yield Finding("distiller", Level.OK, f"scheduled jobs use {scheduled}")
    model = configured_model(workspace, memory.env)
    if isinstance(model, HostModel) and (lacking := model.login_variables().keys() - setup.login.keys()):
        message = f"scheduled jobs lack {', '.join(sorted(lacking))}, which {model.title} may need for its login"
        yield Finding("distiller", Level.WARNING, message, "run `memsearch schedule install` again, in this shell")
