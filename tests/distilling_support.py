"""What the tests of consolidate, compress and review share."""

from agent_memsearch.api import Memory
from support import TODAY

NOTE = "memory/2026-03-14.md"
PRIVATE_NOTE = "memory/private/2026-03-14.md"
OLD_NOTE = "memory/2026-03-02.md"
DECISION = "Decided to use Postgres for billing instead of MongoDB, because we need transactions."
LESSON = "Lesson: the vendor's sandbox silently drops large uploads, so test them against production limits."
PREFERENCE = "The user prefers short answers with the command first."
SECRET_PREFERENCE = "The user prefers appointments at the fertility clinic in the morning."
BEHAVIOUR = "I should ask before deleting any file, and say when I am unsure."
CHORE = "Replied to two emails and restarted the printer."


def bullets(*lines):
    return "".join(f"- {line}\n" for line in lines)


def memory(root, today=TODAY):
    return Memory(root, today=today)


def text_of(root, path="MEMORY.md"):
    return (root / path).read_text(encoding="utf-8") if (root / path).exists() else ""


def notes_of(root):
    """The bytes of every Markdown file."""
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(root.rglob("*.md"))}
