"""OpenClaw's config file, with the files that it pulls in by `$include`."""

from collections.abc import Callable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import json5

from ..workspace.errors import ServiceError
from ..workspace.files.text import read_text
from ..workspace.files.tilde import expanded
from ..workspace.locate import openclaw_state_dir

INCLUDE = "$include"
DEEPEST_INCLUDE = 10


def expand(path: str, env: Mapping[str, str]) -> Path:
    home = env.get("OPENCLAW_HOME") or env.get("HOME") or str(Path.home())
    return expanded(home + path[1:] if path == "~" or path.startswith("~/") else path).absolute()


def config_path(env: Mapping[str, str]) -> Path:
    named = env.get("OPENCLAW_CONFIG_PATH")
    return expand(named, env) if named else openclaw_state_dir(env) / "openclaw.json"


def config_value(config: Any, *keys: str) -> Any:
    """The value under these nested keys, or None."""
    for key in keys:
        config = config.get(key) if isinstance(config, dict) else None
    return config


def parsed(path: Path) -> Any:
    text = read_text(path)
    try:
        return json5.loads(text) if text.strip() else {}
    except (ValueError, RecursionError):
        raise ServiceError(f"{path} is not a JSON5 object; run `openclaw doctor`") from None


def _merged(base: Any, over: Any) -> Any:
    """As OpenClaw does it: objects key by key, and lists one after the other."""
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: _merged(base.get(key), value) for key, value in over.items()}
    return base + over if isinstance(base, list) and isinstance(over, list) else over


def with_includes(value: Any, path: Path, read: Callable[[Path], Any] = parsed, depth: int = 0) -> Any:
    """A value of the file at `path`, with what it includes in place."""
    if isinstance(value, list):
        return [with_includes(item, path, read, depth) for item in value]
    if not isinstance(value, dict):
        return value
    own = {key: with_includes(item, path, read, depth) for key, item in value.items() if key != INCLUDE}
    if INCLUDE not in value:
        return own
    names = value[INCLUDE] if isinstance(value[INCLUDE], list) else [value[INCLUDE]]
    if depth >= DEEPEST_INCLUDE or not all(isinstance(name, str) and "\0" not in name for name in names):
        raise ServiceError(f"{path} has an {INCLUDE} that is circular or names no file; run `openclaw doctor`")
    files = [path.parent / name for name in names]
    included = reduce(_merged, (with_includes(read(file), file, read, depth + 1) for file in files), {})
    return _merged(included, own) if own else included


def read_config(env: Mapping[str, str]) -> dict[str, Any]:
    """OpenClaw's settings, or none if it has no file."""
    path = config_path(env)
    config = with_includes(parsed(path), path) if path.exists() else {}
    if not isinstance(config, dict):
        raise ServiceError(f"{path} is not a JSON5 object; run `openclaw doctor`")
    return config
