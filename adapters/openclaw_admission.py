"""Who can write to an OpenClaw agent: by its config, and by the senders that were approved through pairing."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from ..workspace.locate import openclaw_state_dir
from .openclaw_config import config_value

# Where channels list their group chats. A Discord guild has `channels` of its own.
GROUP_LISTS = ("groups", "guilds", "channels", "rooms", "teams")
# These answer in no group until one is listed. The others may fall back on their list of senders.
_CLOSED_UNTIL_LISTED = ("telegram", "discord", "slack")
_ANYONE = "*"

Keys = tuple[str, ...]


def objects(value: Any) -> dict[str, dict[str, Any]]:
    return {key: item for key, item in value.items() if isinstance(item, dict)} if isinstance(value, dict) else {}


def accounts(config: dict[str, Any]) -> Iterator[tuple[Keys, dict[str, Any]]]:
    """The settings of each channel that is switched on, and of each of its accounts."""
    for name, channel in objects(config.get("channels")).items():
        if name not in ("defaults", "modelByChannel") and channel.get("enabled") is not False:
            yield ("channels", name), channel
            for account, settings in objects(channel.get("accounts")).items():
                yield ("channels", name, "accounts", account), settings


def host_owners(config: dict[str, Any]) -> list[str]:
    """The owners that OpenClaw itself names. A wildcard names nobody."""
    listed = config_value(config, "commands", "ownerAllowFrom")
    return [str(owner).strip() for owner in listed if "*" not in str(owner)] if isinstance(listed, list) else []


def _paired(env: Mapping[str, str]) -> list[tuple[str, str]]:
    """The channel and id of each approved sender. A list that can't be read may hold anyone."""
    state = openclaw_state_dir(env)
    store, senders = state / "state" / "openclaw.sqlite", []
    try:
        for older in sorted(state.glob("credentials/*-allowFrom.json")):
            listed = config_value(json.loads(older.read_bytes()), "allowFrom") or []
            senders += [(older.name.partition("-")[0], str(sender)) for sender in listed]
        if store.exists():
            with closing(sqlite3.connect(f"{store.absolute().as_uri()}?mode=ro", uri=True, timeout=10)) as db:
                if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'channel_pairing_allow_entries'").fetchone():
                    senders += db.execute("SELECT channel_key, entry FROM channel_pairing_allow_entries").fetchall()
    except (OSError, ValueError, TypeError, sqlite3.Error):
        return [("", _ANYONE)]
    return senders


def admits_strangers(config: dict[str, Any], owners: Sequence[str], env: Mapping[str, str]) -> bool:
    """Whether a channel takes direct messages from someone who is not an owner."""
    senders = _paired(env)
    for keys, account in accounts(config):
        policy = account.get("dmPolicy") or config_value(account, "dm", "policy")
        allowed = account.get("allowFrom") or config_value(account, "dm", "allowFrom") or []
        listed = [_ANYONE] if policy == "open" else [] if policy == "disabled" else allowed
        senders += [(keys[1], sender) for sender in (listed if isinstance(listed, list) else [listed])]
    known = {owner.casefold() for owner in owners}
    named = ((channel, str(sender).casefold()) for channel, sender in senders)
    # An id may have a prefix of the channel's own, as in tg:123.
    ids = ((channel, {sender, sender.rpartition(":")[2]}) for channel, sender in named)
    return any(known.isdisjoint(forms | {f"{channel}:{form}" for form in forms}) for channel, forms in ids)


def pairs_senders(config: dict[str, Any]) -> bool:
    """Whether a channel lets a new sender in on one command of the owner's, as it does by default."""

    def policy(keys: Keys) -> Any:
        holder = config_value(config, *keys)
        return holder.get("dmPolicy") or config_value(holder, "dm", "policy")

    return any((policy(keys) or policy(keys[:2])) in (None, "pairing") for keys, _ in accounts(config))


def admits_groups(config: dict[str, Any]) -> bool:
    for keys, account in accounts(config):
        holders = (account, config_value(config, *keys[:2]), config_value(config, "channels", "defaults"))
        policy = next(filter(None, (config_value(holder, "groupPolicy") for holder in holders)), None)
        listed = any(account.get(name) for name in (*GROUP_LISTS, "groupAllowFrom"))
        if policy != "disabled" and (policy == "open" or listed or keys[1] not in _CLOSED_UNTIL_LISTED):
            return True
    return False
