"""The ways in which OpenClaw itself can bring private memory to other people, as its config file shows them."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...adapters.agents import config_value

MEMORY_TOOLS = ("memory_search", "memory_get")
# Where channels list their group chats. A Discord guild has `channels` of its own.
_GROUP_LISTS = ("groups", "guilds", "channels", "rooms", "teams")
# The channels whose schema takes a tool policy for a group. Elsewhere the key would stop the gateway.
_WITH_POLICIES = (
    *("discord", "feishu", "imessage", "irc", "matrix", "msteams"),
    *("nextcloud-talk", "signal", "slack", "telegram", "whatsapp", "zalouser"),
)

Keys = tuple[str, ...]


def _objects(value: Any) -> dict[str, dict[str, Any]]:
    return {key: item for key, item in value.items() if isinstance(item, dict)} if isinstance(value, dict) else {}


def _accounts(config: dict[str, Any]) -> Iterator[tuple[Keys, dict[str, Any]]]:
    """The settings of each channel that is switched on, and of each of its accounts."""
    for name, channel in _objects(config.get("channels")).items():
        if name not in ("defaults", "modelByChannel") and channel.get("enabled") is not False:
            yield ("channels", name), channel
            for account, settings in _objects(channel.get("accounts")).items():
                yield ("channels", name, "accounts", account), settings


def _policies(keys: Keys, holder: dict[str, Any], inherits: bool = False) -> Iterator[Keys]:
    """Where a denial must stand to cover the groups that `holder` lists.

    No group is ever added, not even "*": the list is also the allow-list. Nor does a group that inherits a policy get
    its own, which would replace the inherited one.
    """
    for list_name in _GROUP_LISTS:
        groups = _objects(holder.get(list_name))
        for name, group in groups.items():
            place = (*keys, list_name, name)
            under_wildcard = name != "*" and "*" in groups and list_name != "guilds"
            if "tools" in group or not (inherits or under_wildcard):
                yield (*place, "tools")
            yield from ((*place, "toolsBySender", sender) for sender in _objects(group.get("toolsBySender")))
            yield from _policies(place, group, inherits=True)


def _allowed(policy: Any) -> list[str]:
    denied = config_value(policy, "deny") or []
    return [] if "group:memory" in denied or "*" in denied else [tool for tool in MEMORY_TOOLS if tool not in denied]


def missing_denials(config: dict[str, Any]) -> list[tuple[Keys, str]]:
    """Each `deny` list that should name one of OpenClaw's memory tools and doesn't, with that tool."""
    if not _allowed(config.get("tools")):
        return []
    return [
        ((*policy, "deny"), tool)
        for keys, account in _accounts(config)
        if keys[1] in _WITH_POLICIES
        for policy in _policies(keys, account)
        for tool in _allowed(config_value(config, *policy))
    ]


def open_channels(config: dict[str, Any]) -> list[str]:
    """The channels in whose groups the config file alone leaves OpenClaw's memory tools on offer."""
    if not _allowed(config.get("tools")):
        return []
    names = {keys[1] for keys, _ in missing_denials(config)}
    for keys, account in _accounts(config):
        lists = [_objects(account.get(name)) for name in _GROUP_LISTS]
        unlisted = account.get("groupPolicy") == "open" and not any("*" in groups for groups in lists)
        uncovered = len(keys) == 2 and (keys[1] not in _WITH_POLICIES or not any(lists))
        if account.get("groupPolicy") != "disabled" and (unlisted or uncovered):
            names.add(keys[1])
    return sorted(names)


def admits_strangers(config: dict[str, Any], owners: Sequence[str]) -> bool:
    """Whether a channel takes direct messages from someone who is not an owner."""
    known = {owner.rpartition(":")[2] for owner in owners}
    for _, account in _accounts(config):
        policy = account.get("dmPolicy") or config_value(account, "dm", "policy")
        allowed = account.get("allowFrom") or config_value(account, "dm", "allowFrom") or []
        if policy == "open" or (
            policy != "disabled" and any(str(id_).rpartition(":")[2] not in known for id_ in allowed)
        ):
            return True
    return False


def direct_chats_share_history(config: dict[str, Any]) -> bool:
    return config_value(config, "session", "dmScope") in (None, "main")


def groups_share_history(config: dict[str, Any]) -> bool:
    holders = [config, *(config.get("bindings") or [])]
    in_main = any(config_value(holder, "session", "groupScope") == "main" for holder in holders)
    return in_main or config_value(config, "session", "scope") == "global"
