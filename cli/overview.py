"""`memsearch --help`: the commands by task, everyday ones first, each with an example."""

from typing import Any, NamedTuple

from typer.core import TyperGroup


class Listed(NamedTuple):
    name: str
    purpose: str
    arguments: str = ""

    @property
    def example(self) -> str:
        return f"memsearch {self.name} {self.arguments}".rstrip()


TASKS = {
    "Ask": (
        Listed("query", "Search the notes.", '"deployment decisions"'),
        Listed("about", "Say what memory knows about a topic.", '"the spring fair"'),
        Listed("show", "Print a note, or the section around a result.", "MEMORY.md:3"),
        Listed("ui", "Open a web page on which to search, review and correct."),
    ),
    "Change memory": (
        Listed("remember", "Save a fact.", '"Deploys go out on Tuesday mornings"'),
        Listed("forget", "Remove a fact, once you have seen the matches.", '"old office address"'),
        Listed("review", "Accept or reject the proposals that wait for you.", "--accept 1,3"),
        Listed("history", "List what memsearch has written.", "--brief"),
        Listed("undo", "Take a change back.", "--dry-run"),
    ),
    "Set up": (
        Listed("init", "Start a workspace.", "~/notes"),
        Listed("import", "Save past chats, from an export or a host's transcripts.", "chatgpt-export.zip --dry-run"),
        Listed("audit", "Show what a group chat can see.", "--session group"),
        Listed("connect", "Make an agent recall before it replies.", "claude-code"),
        Listed("schedule", "Run capture, consolidate and compress unattended.", "install --dry-run"),
        Listed("doctor", "Find faults in the set-up, and give their remedies."),
        Listed("status", "Say what is indexed, and how the jobs went."),
    ),
    "Keep the notes in order": (
        Listed("consolidate", "Copy what lasts from this week's notes to MEMORY.md.", "--dry-run"),
        Listed("annotate", "Have a model say which lines still hold, and when each matters.", "--dry-run"),
        Listed("compress", "Do the same for older notes, then file them away.", "--dry-run"),
        Listed("capture", "Save recent chats, and note their highlights.", "--dry-run"),
        Listed("dedup", "List the duplicates, or remove them.", "--remove --dry-run"),
        Listed("conflicts", "List the facts that may disagree."),
        Listed("heartbeat", "Report projects and tasks that need attention.", "--health"),
        Listed("project", "List, set and archive projects.", 'set "New website" --status blocked'),
        Listed("fleet", "Run a job or a search for every agent.", 'query "who renews the domain?"'),
    ),
    "For agents and scripts": (
        Listed("context", "Print what to recall before a reply.", '"when do deploys go out?" --session main'),
        Listed("load", "Print the notes that a session starts with.", "--session group"),
        Listed("log", "Add an entry to today's note.", '--request "Checkout fails" --action "Rolled back"'),
        Listed("flush", "Save a chat before it is compacted.", "--from chat.jsonl --session main"),
        Listed("compare", "Say whether one text repeats or updates another.", '"Rent is 900" "Rent is 950"'),
        Listed("index", "Bring the index up to date, as every search does.", "--rebuild"),
        Listed("mcp", "Serve memory to an MCP client.", "--session main -w ~/notes"),
        Listed("hook", "Answer a host's hook, which connect sets up.", "claude-code"),
        Listed("daemon", "Control the process that keeps searches quick.", "status"),
    ),
}
LISTED = {listed.name: listed for task in TASKS.values() for listed in task}


class ByTask(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, command in self.commands.items():
            command.epilog = f"\b\nExample: {LISTED[name].example}"

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for task, commands in TASKS.items():
            with formatter.section(task):
                for listed in commands:
                    formatter.write(f"  {listed.name:<13}{listed.purpose}\n{'':<17}{listed.example}\n")
        super().format_options(ctx, formatter)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """They stand above the options."""
