"""Settings: defaults, then the config file, then `MEMSEARCH_<KEY>` variables."""

import difflib
import os
import re
from collections.abc import Mapping
from datetime import time
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from .errors import SettingsError
from .files.jsonfiles import parse_json
from .files.text import read_text
from .privacy.sessions import Session, ceiling

CONFIG_PATH = ".memsearch/config.json"
_MISNAMED = re.compile(r"(?:config|settings)\.(?:json[5c]?|ya?ml|toml)(?:\.txt|\.json)?", re.IGNORECASE)
_RESTRICTING = re.compile("MEMSEARCH_(?:PRIV|GROUP)")
_IGNORED_KEYS = ("$schema", "entailment_model")  # The second was a setting, and stored files may hold it.
WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_CATEGORIES = ("Decision", "Task", "Progress", "Issue", "Conclusion", "Preference")
DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
DistillerName = Literal["builtin", "openclaw", "claude-code", "codex", "llm"]
DISTILLERS: tuple[str, ...] = get_args(DistillerName)


def _as_list(value: Any) -> Any:
    """A variable gives a list as JSON, or with commas between the items."""
    if not isinstance(value, str):
        return value
    if re.match(r"""\s*\[\s*["'\]]""", value):
        return parse_json(value, "the list", SettingsError)
    return [item.strip() for item in value.split(",") if item.strip()]


def _as_word(value: Any) -> Any:
    return value.strip().casefold() if isinstance(value, str) else value


def _category(name: str) -> str:
    for category in _CATEGORIES:
        if name.strip().casefold() in (category.casefold(), category.casefold() + "s"):
            return category
    raise ValueError(f"no such category; use {', '.join(_CATEGORIES)}")


def _pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise ValueError(f"not a regular expression ({error}); put a backslash before a literal sign") from None
    return pattern


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("no such time zone; use a name such as Europe/Paris") from None
    return name


def _as_time(value: Any) -> Any:
    """A time of day as people type it: 2, 2:30 or 02:30. 24:00 is midnight."""
    found = re.fullmatch(r"([01]?\d|2[0-4])(?:[:：]([0-5]\d))?", str(value).strip())
    if not found:
        raise ValueError("write it as HH:MM, on the 24-hour clock")
    return time(int(found[1]) % 24, int(found[2] or 0))


def _as_hours(value: Any) -> Any:
    """`08:00-23:00`, or OpenClaw's form with `start` and `end`."""
    if isinstance(value, dict):
        value = [value.get("start"), value.get("end")]
    ends = re.split(r"[-–—~]| to ", value) if isinstance(value, str) else value
    if not isinstance(ends, list) or len(ends) != 2:
        raise ValueError("write it as HH:MM-HH:MM")
    return tuple(map(_as_time, ends))


def _weekday(name: str) -> str:
    days = [day for day in WEEKDAYS if day.startswith(name.strip().lower())]
    if len(days) != 1:
        raise ValueError("name a day of the week, such as sunday")
    return days[0]


Clock = Annotated[time, BeforeValidator(_as_time)]
Strings = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Zone = Annotated[str, AfterValidator(_known_zone)]


class Settings(BaseModel):
    """Every setting. docs/settings.md describes them."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    # Layout and privacy
    memory_dir: str = "memory"
    timezone: Zone | None = None
    shared_paths: Strings = ()
    private_paths: Strings = ()
    extra_paths: Strings = ()
    exclude_paths: Strings = ()
    group_days: int | None = Field(None, ge=0, le=100_000)
    direct_chats: Annotated[Literal["private", "shared"], BeforeValidator(_as_word)] = "private"
    group_chats: Annotated[Literal["shared", "separate"], BeforeValidator(_as_word)] = "separate"
    group_tools: Strings = ()

    # Search
    model: str = Field(DEFAULT_MODEL, min_length=1)
    reranker: str = Field("cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", min_length=1)
    backend: Literal["auto", "onnx", "torch"] = "auto"
    chroma_url: str | None = Field(None, pattern=r"^https?://[^/\s]+")
    chroma_tenant: str | None = Field(None, min_length=1)
    chroma_database: str | None = Field(None, min_length=1)
    daemon: bool = True
    daemon_idle_minutes: float = Field(60, gt=0, le=1_000_000)

    # Writing
    dedup_threshold: float = Field(0.8, ge=0, le=1)

    # Capture
    active_minutes: float = Field(60, gt=0, le=10_000_000)
    categories: Annotated[tuple[Annotated[str, AfterValidator(_category)], ...], BeforeValidator(_as_list)] = (
        _CATEGORIES
    )
    skip_patterns: Annotated[tuple[Annotated[str, AfterValidator(_pattern)], ...], BeforeValidator(_as_list)] = ()
    project_dirs: Strings = ()
    keep_chats: bool = True
    chat_days: int | None = Field(None, ge=1, le=100_000)

    # Consolidation and compression
    memory_max_lines: int = Field(500, ge=1)
    memory_max_chars: int = Field(20_000, ge=1)
    user_max_chars: int = Field(4_000, ge=1)
    recent_days: int = Field(7, ge=1, le=100_000)
    domain: str | None = None
    review_identity: bool = True
    distiller: Annotated[DistillerName, BeforeValidator(_as_word)] | None = None
    send_chats: bool | None = None
    llm_url: str | None = Field(None, pattern=r"^https?://[^/\s]+")
    llm_model: str | None = None
    llm_command: str | None = None
    llm_timeout: float = Field(600, gt=0, le=86_400)
    llm_max_chars: int = Field(24_000, ge=500)
    max_removed_share: float = Field(0.2, ge=0, le=1)

    # Heartbeat
    active_hours: Annotated[tuple[time, time], BeforeValidator(_as_hours)] | None = None
    stale_hours: float = Field(48, gt=0, le=1_000_000)
    project_days: int = Field(30, ge=0, le=100_000)
    pending_days: int = Field(7, ge=0, le=100_000)

    # Hosts, schedules and notifications
    interval_hours: float = Field(1, gt=0, le=100_000)
    schedule_timezone: Zone | None = None
    nightly_time: Clock = time(2)
    compress_day: Annotated[str, AfterValidator(_weekday)] = "sunday"
    compress_time: Clock = time(3)
    compress_stagger_minutes: int = Field(10, ge=0, le=1440)
    job_timeout_minutes: float = Field(120, gt=0, le=240)
    notify_url: str | None = Field(None, pattern=r"^https?://[^/\s]+", repr=False)
    notify_kind: Literal["auto", "dingtalk", "feishu", "wecom", "slack", "discord", "webhook"] = "auto"
    notify_secret: str | None = Field(None, repr=False)
    notify_jobs: Annotated[
        tuple[Literal["index", "capture", "consolidate", "compress"], ...], BeforeValidator(_as_list)
    ] = ("consolidate", "compress")
    notify_counts: bool = True
    owner_ids: Strings = ()
    reminders: bool = True


def load_settings(root: Path, env: Mapping[str, str], config: Path | None = None) -> Settings:
    """The settings of the workspace at `root`. `config` replaces its own config file."""
    known = {f"MEMSEARCH_{key.upper()}": key for key in Settings.model_fields}
    if slip := next((name for name in env if _RESTRICTING.match(name) and name not in known), None):
        close = difflib.get_close_matches(slip, known, n=1, cutoff=0)[0]
        raise SettingsError(f"there is no setting {slip}; did you mean {close}?")
    variables = tuple((key, value) for name, key in known.items() if (value := env.get(name)))
    if config is None:
        return _validated(_own_config(root), str(root / CONFIG_PATH), variables)
    settings = _validated(_config_text(config), str(config), variables)
    return settings if ceiling(env) is Session.MAIN else _no_wider(settings, load_settings(root, env))


def _config_text(path: Path) -> str:
    """A crash or a sync can empty a file, and that must not lift the restrictions which it held."""
    text = read_text(path)
    if not text.strip():
        raise SettingsError(f"{path} is empty, so what is private can't be told; restore it, or write {{}} in it")
    return text


def _own_config(root: Path) -> str:
    """The config file's text. Only if nothing suggests that there was meant to be one may it be absent."""
    path = root / CONFIG_PATH
    try:
        names = os.listdir(path.parent)  # noqa: PTH208
    except FileNotFoundError:
        names = []
    except OSError as error:
        raise SettingsError(f"{path.parent} can't be listed ({error.strerror}); make it a readable folder") from None
    for link in (path.parent, path):
        if link.is_symlink() and not link.exists():
            raise SettingsError(f"{link} is a link to nothing, so what is private can't be told; mend or remove it")
    if path.exists():
        return _config_text(path)
    if misnamed := next(filter(_MISNAMED.fullmatch, sorted(names)), None):
        raise SettingsError(f"{path.parent / misnamed} is not read; save the settings as JSON in {path}")
    return "{}"


def _no_wider(given: Settings, own: Settings) -> Settings:
    """Under a session's ceiling, another config file can add to the workspace's restrictions but lift none."""
    days = [limit for limit in (given.group_days, own.group_days) if limit is not None]
    narrower = {
        "memory_dir": own.memory_dir,
        "private_paths": (*given.private_paths, *own.private_paths),
        "exclude_paths": (*given.exclude_paths, *own.exclude_paths),
        "shared_paths": tuple(glob for glob in given.shared_paths if glob in own.shared_paths),
        "group_days": min(days, default=None),
        "group_chats": "separate" if "separate" in (given.group_chats, own.group_chats) else "shared",
    }
    return given.model_copy(update=narrower)


@lru_cache(maxsize=64)
def _validated(text: str, source: str, variables: tuple[tuple[str, str], ...]) -> Settings:
    values = parse_json(text, source, SettingsError)
    if not isinstance(values, dict):
        raise SettingsError(f'{source} must hold one object, such as {{"timezone": "Europe/Paris"}}')
    values = {key: value for key, value in values.items() if key not in _IGNORED_KEYS}
    try:
        return Settings.model_validate(values | dict(variables))
    except ValidationError as error:
        fault = error.errors()[0]
    key = str(fault["loc"][0])
    if fault["type"] == "extra_forbidden":
        close = difflib.get_close_matches(key.lower(), Settings.model_fields, n=1)
        remedy = f"did you mean {close[0]!r}?" if close else "remove it (docs/settings.md lists the keys)"
        raise SettingsError(f"{source}: unknown key {key!r}; {remedy}")
    where = f"MEMSEARCH_{key.upper()}" if key in dict(variables) else f"{source}: {key}"
    # Groups get this error too. A URL may hold a credential, and the owner's folders are none of their business.
    unsaid = "://" in str(fault["input"]) or key in ("notify_url", "notify_secret", "extra_paths")
    given = "" if unsaid else f" {fault['input']!r}"
    raise SettingsError(f"{where} has a bad value{given}: {fault['msg'].removeprefix('Value error, ')}")
