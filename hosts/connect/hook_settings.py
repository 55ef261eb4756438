"""Our hooks in a host's settings. Claude Code, Codex and Gemini CLI all keep theirs as `hooks.EVENT[].hooks[]`."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...adapters.openclaw_config import config_value
from ..hooks.coding_agents import EVENTS
from ..jobs.runner import MEMSEARCH
from .host_files import JsonFile, pinned_workspace

# The seconds that each step gives itself. The host is told to wait a little longer.
_SECONDS = {"load": 10, "recall": 8, "load and recall": 10, "flush": 55, "remind": 3}
_GRACE_SECONDS = 5


class PlacedHook(NamedTuple):
    """One of our hooks: its event, the numbers of its group and of itself within that, and its fields."""

    event: str
    group: int
    number: int
    fields: dict[str, Any]


def _workspace_of(hook: Any) -> str | None:
    try:
        words = shlex.split(str(config_value(hook, "command")))
    except ValueError:
        return None
    return pinned_workspace(words) if "hook" in words else None


@dataclass(frozen=True)
class HookSettings:
    """`per_second` is the unit of the host's time limits, and `extras` are its own fields for the hooks of a step.

    `tools` matches those that run a command or write a file.
    Where a method takes a `root`, None stands for any workspace.
    """

    host: str
    per_second: int = 1
    extras: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    tools: str = "^(Bash|Write|Edit|MultiEdit|NotebookEdit|apply_patch)$"

    def find(self, settings: JsonFile, root: Path | None) -> Iterator[PlacedHook]:
        for event in EVENTS[self.host]:
            groups = config_value(settings.data, "hooks", event)
            for place, group in enumerate(groups if isinstance(groups, list) else ()):
                hooks = config_value(group, "hooks")
                for number, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                    if (pinned := _workspace_of(hook)) and (root is None or pinned == str(root)):
                        yield PlacedHook(event, place, number, hook)

    def _hook(self, step: str, root: Path) -> dict[str, Any]:
        words = [*MEMSEARCH, "hook", self.host, "--workspace", str(root), "--timeout", str(_SECONDS[step])]
        limit = (_SECONDS[step] + _GRACE_SECONDS) * self.per_second
        # A host may take a failure, such as that of a program which is gone, for a refusal of the call.
        command = shlex.join(words) + " || true" * (step == "remind")
        return {"type": "command", "command": command, "timeout": limit, **self.extras.get(step, {})}

    def add(self, settings: JsonFile, root: Path, *, sole: bool) -> None:
        """One hook for each event, which if `sole` replaces any other workspace's.

        A hook that is there is changed in place: Codex knows a trusted hook by its position.
        """
        for event, step in EVENTS[self.host].items():
            if present := [hook for hook in self.find(settings, None if sole else root) if hook.event == event]:
                present[0].fields.update(self._hook(step, root))
                _delete(settings, present[1:])
            else:
                matcher = {"matcher": self.tools} if step == "remind" else {}
                settings.at(("hooks", event), list).append({**matcher, "hooks": [self._hook(step, root)]})

    def remove(self, settings: JsonFile, root: Path) -> None:
        _delete(settings, list(self.find(settings, root)))


def _delete(settings: JsonFile, hooks: list[PlacedHook]) -> None:
    for hook in reversed(hooks):
        groups = settings.at(("hooks", hook.event), list)
        del groups[hook.group]["hooks"][hook.number]
        if not groups[hook.group]["hooks"]:
            del groups[hook.group]
        settings.prune(("hooks", hook.event))
