"""The ways in which OpenClaw itself can bring private memory to other people, as its config file shows them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...adapters.openclaw_admission import (
    GROUP_LISTS,
    Keys,
    accounts,
    admits_groups,
    admits_strangers,
    objects,
    pairs_senders,
)
from ...adapters.openclaw_config import config_value

MEMORY_TOOLS = ("memory_search", "memory_get")
# The channels whose schema takes a tool policy for a group. Elsewhere the key would stop the gateway.
_WITH_POLICIES = (
    *("discord", "feishu", "imessage", "irc", "matrix", "msteams"),
    *("nextcloud-talk", "signal", "slack", "telegram", "whatsapp", "zalouser"),
)
_ACTIVE_MEMORY = ("plugins", "entries", "active-memory")
_CHAT_TYPES = (*_ACTIVE_MEMORY, "config", "allowedChatTypes")
_ON_BY_DEFAULT = {
    ("agents", "defaults", "compaction", "memoryFlush", "enabled"): (
        "before compaction, OpenClaw's own flush writes a direct chat into the daily note, which groups read"
    ),
    ("agents", "defaults", "startupContext", "enabled"): (
        "after a reset, OpenClaw puts recent notes into any chat's prompt, saved direct chats among them"
    ),
}


_LEAKING_VALUES = {
    ("hooks", "internal", "enabled"): (
        False,
        "with internal hooks off, the plugin can't keep private text out of other people's prompts",
    ),
    ("memory", "search", "rememberAcrossConversations"): (
        True,
        "OpenClaw recalls the owner's direct chats in other people's",
    ),
    ("plugins", "entries", "memory-wiki", "config", "context", "includeCompiledDigestPrompt"): (
        True,
        "the wiki plugin puts a digest of memory into every chat's prompt",
    ),
}
OWN_SESSIONS = "per-channel-peer"


def _policies(keys: Keys, holder: dict[str, Any], inherits: bool = False) -> Iterator[Keys]:
    """Where a denial must stand to cover the groups that `holder` lists.

    No group is ever added, not even "*": the list is also the allow-list. Nor does a group that inherits a policy get
    its own, which would replace the inherited one.
    """
    for list_name in GROUP_LISTS:
        groups = objects(holder.get(list_name))
        for name, group in groups.items():
            place = (*keys, list_name, name)
            under_wildcard = name != "*" and "*" in groups and list_name != "guilds"
            if "tools" in group or not (inherits or under_wildcard):
                yield (*place, "tools")
            yield from ((*place, "toolsBySender", sender) for sender in objects(group.get("toolsBySender")))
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
        for keys, account in accounts(config)
        if keys[1] in _WITH_POLICIES
        for policy in _policies(keys, account)
        for tool in _allowed(config_value(config, *policy))
    ]


def open_channels(config: dict[str, Any]) -> list[str]:
    """The channels in whose groups the config file alone leaves OpenClaw's memory tools on offer."""
    if not _allowed(config.get("tools")):
        return []
    names = {keys[1] for keys, _ in missing_denials(config)}
    for keys, account in accounts(config):
        lists = [objects(account.get(name)) for name in GROUP_LISTS]
        unlisted = account.get("groupPolicy") == "open" and not any("*" in groups for groups in lists)
        uncovered = len(keys) == 2 and (keys[1] not in _WITH_POLICIES or not any(lists))
        if account.get("groupPolicy") != "disabled" and (unlisted or uncovered):
            names.add(keys[1])
    return sorted(names)


def groups_share_history(config: dict[str, Any]) -> bool:
    holders = [config, *(config.get("bindings") or [])]
    in_main = any(config_value(holder, "session", "groupScope") == "main" for holder in holders)
    return in_main or config_value(config, "session", "scope") == "global"


class Route(NamedTuple):
    """A setting that leaves a way open, the value that closes it, and what comes through."""

    keys: Keys
    closed: Any
    leak: str


def _active_memory_runs(config: dict[str, Any]) -> bool:
    plugins, entry = config.get("plugins") or {}, config_value(config, *_ACTIVE_MEMORY)
    off = False in (plugins.get("enabled"), config_value(entry, "enabled"), config_value(entry, "config", "enabled"))
    return entry is not None and not off and "active-memory" not in (plugins.get("deny") or [])


def _other_memories(config: dict[str, Any]) -> Iterator[Route]:
    """Another memory plugin recalls for whoever writes. Its tools are the guard's business."""
    in_slot = config_value(config, "plugins", "slots", "memory")
    entries = objects(config_value(config, "plugins", "entries"))
    for name in dict.fromkeys([*entries, str(in_slot or "none")]):
        entry, leak = ("plugins", "entries", name), f"the plugin {name} recalls its own memory in every chat"
        if config_value(config, *entry, "enabled") is False or name in ("memory-core", "none"):
            continue
        if config_value(config, *entry, "config", "autoRecall") is True:
            yield Route((*entry, "config", "autoRecall"), False, leak)
        if name == in_slot and config_value(config, *entry, "hooks", "allowPromptInjection") is not False:
            yield Route((*entry, "hooks", "allowPromptInjection"), False, leak)


def open_routes(config: dict[str, Any], owners: Sequence[str], env: Mapping[str, str]) -> Iterator[Route]:
    """Those that matter, given whom OpenClaw admits or may admit by pairing."""
    strangers = admits_strangers(config, owners, env) or pairs_senders(config)
    if not (strangers or admits_groups(config)):
        return
    if strangers and config_value(config, "session", "dmScope") in (None, "main"):
        leak = "all direct chats are one conversation, so other senders' prompts hold what was said to the owner"
        yield Route(("session", "dmScope"), OWN_SESSIONS, leak)
    for keys, leak in _ON_BY_DEFAULT.items():
        if config_value(config, *keys) is not False:
            yield Route(keys, False, leak)
    for keys, (value, leak) in _LEAKING_VALUES.items():
        if config_value(config, *keys) is value:
            yield Route(keys, not value, leak)
    yield from _other_memories(config)
    if _active_memory_runs(config):
        kinds = config_value(config, *_CHAT_TYPES) or []
        # It takes any direct chat for the owner's, whatever its chat types are.
        if strangers or groups_share_history(config):
            leak = "the Active Memory plugin gives MEMORY.md to other people's direct chats"
            yield Route((*_ACTIVE_MEMORY, "enabled"), False, leak)
        elif (private := [kind for kind in kinds if kind in ("direct", "explicit")]) != kinds:
            yield Route(_CHAT_TYPES, private or ["direct"], "the Active Memory plugin gives MEMORY.md to groups")
