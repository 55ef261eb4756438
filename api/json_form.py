"""Records as JSON, which is how they reach a script, an MCP client or the daemon's caller."""

import dataclasses
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any


def as_json(value: Any) -> Any:
    """Dataclasses, dates, paths and enums as plain dictionaries, lists and strings."""
    if isinstance(value, str):
        return str(value)
    if dataclasses.is_dataclass(value):
        return {field.name: as_json(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, Path) else value
