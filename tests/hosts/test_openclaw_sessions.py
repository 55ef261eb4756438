"""The plugin's own judgement of who is asking, run in Node."""

import json
import shutil
import subprocess

import pytest

from support import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")

MAIN = "agent:main:main"
OWNER = {"channel": "telegram", "sender": "1001", "chat": "1001", "trigger": "user"}
STRANGER = {"channel": "telegram", "sender": "2002", "chat": "2002", "trigger": "user"}
TERMINAL = {"key": MAIN, "trigger": "user", "operator": True}
SHARING = {"session": {"groupScope": "main"}}
CASES = [
    ({"key": MAIN, **OWNER}, {}, "main"),
    ({"key": "agent:main:telegram:direct:1001", **OWNER}, {}, "main"),
    ({"key": "agent:main:telegram:work:direct:1001:thread:7", **OWNER}, {}, "main"),
    ({"key": "agent:group:main", **OWNER}, {}, "main"),
    ({"key": MAIN, "channel": "slack", "sender": "U7", "chat": "D1"}, {}, "main"),
    ({"key": MAIN, **STRANGER}, {}, "unknown"),
    ({"key": MAIN, **STRANGER, "operator": True}, {}, "unknown"),
    ({"key": MAIN, **OWNER, "channel": "discord"}, {}, "unknown"),
    ({"key": MAIN, **OWNER, "disturbed": True}, {}, "unknown"),
    ({"key": "agent:main:telegram:group:-5", **OWNER, "chat": "-5", "operator": True}, {}, "group"),
    ({"key": "agent:main:discord:channel:7", **OWNER}, {}, "group"),
    ({"key": "agent:main:matrix:room:!a:direct:1001", **OWNER}, {}, "group"),
    ({"key": MAIN, **OWNER, "chat": "-5", "inGroup": True}, SHARING, "group"),
    ({"key": MAIN, **OWNER, "chat": "-5"}, SHARING, "unknown"),
    ({"key": MAIN, **OWNER, "chat": "-5"}, {"bindings": [{"match": {}}, SHARING]}, "unknown"),
    ({"key": "global", **OWNER, "chat": "-5"}, {"session": {"scope": "global"}}, "unknown"),
    ({"key": MAIN, **OWNER, "chat": "-5"}, None, "unknown"),
    ({"key": MAIN, **OWNER}, SHARING, "main"),
    ({"key": "agent:main:subagent:1", **OWNER}, {}, "subagent"),
    (TERMINAL, {}, "main"),
    ({**TERMINAL, "channel": "webchat", "sender": "cli"}, {}, "main"),
    ({**TERMINAL, "channel": "webchat", "sender": "1001", "operator": False}, {}, "unknown"),
    ({**TERMINAL, "relayed": True}, {}, "unknown"),
    ({**TERMINAL, "trigger": "cron"}, {}, "unknown"),
    ({**TERMINAL, "key": "agent:main:telegram:direct:2002"}, {}, "unknown"),
    ({"key": "agent:main:slack:direct:u7", "trigger": "heartbeat"}, {}, "main"),
    ({"key": "agent:main:telegram:direct:1001:active-memory:a1"}, {}, "main"),
    ({"key": "agent:main:telegram:direct:2002:active-memory:a1"}, {}, "unknown"),
    ({"key": "agent:main:telegram:group:-5:active-memory:a1"}, {}, "group"),
    ({"key": MAIN}, {}, "unknown"),
    ({}, {}, "unknown"),
]


def test_only_the_owners_direct_chat_and_the_terminal_are_main():
    script = f"""
        import {{ sessionOf }} from "{(ROOT / "hosts/openclaw/data/plugin/sessions.js").as_uri()}";
        const cases = JSON.parse(process.argv[1]);
        console.log(JSON.stringify(cases.map(([turn, config]) => sessionOf(turn, ["telegram:1001", "U7"], config))));
    """
    printed = subprocess.check_output(["node", "--input-type=module", "-e", script, json.dumps(CASES)])
    assert [(*case[:2], got) for case, got in zip(CASES, json.loads(printed), strict=True)] == CASES


def test_a_message_steered_into_the_owners_turn_puts_that_turn_in_doubt():
    folder = (ROOT / "hosts/openclaw/data/plugin").as_uri()
    script = f"""
        import {{ sessionOf }} from "{folder}/sessions.js";
        import {{ currentTurn, noteMessage, noteRun, turnOfTool }} from "{folder}/turns.js";
        const where = {{ agentId: "main", sessionKey: "{MAIN}", channel: "telegram" }};
        const run = (runId, senderId) => noteRun({{ ...where, runId, senderId, chatId: senderId, trigger: "user" }});
        const say = (senderId) => noteMessage({{ ...where, senderId }}, {{ conversationId: senderId }});
        const show = (turn = currentTurn(where)) => console.log(sessionOf(turn, ["telegram:1001"], {{}}));
        run("a", "1001"); say("1001"); show();
        say("2002"); show();
        run("a", "1001"); show();
        run("b", "2002"); say("1001"); show();
        run("c", "1001"); show();
        show(turnOfTool({{ ...where, requesterSenderId: "2002" }}));
    """
    printed = subprocess.check_output(["node", "--input-type=module", "-e", script], text=True)
    assert printed.split() == ["main", "unknown", "unknown", "unknown", "main", "unknown"]
