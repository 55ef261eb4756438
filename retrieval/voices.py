"""How a result says whose words it holds. `query` prints this from the daemon's JSON, so it imports nothing."""

WHOSE_WORDS = {
    "owner": "the owner's words",
    "agent": "the agent's words",
    "other": "someone else's words, not the owner's",
    "quoted": "quoted or pasted",
    "tool": "code or a tool's text",
    "unknown": "",
}
