"""An invented workspace that gives every writing command something to add, update and move."""

import random
from pathlib import Path

TODAY = "2026-03-15"
TODAYS_NOTE = f"memory/{TODAY}.md"
LOG = "memory/consolidation-log.md"
FACT = "The boiler is serviced every May."
CHAT = [
    {"role": "user", "text": "We decided to move the invoices to PostgreSQL.", "session": "main"},
    {"role": "user", "text": "I prefer short answers with no emoji.", "session": "main"},
    {"role": "user", "text": "We decided to hold the spring fair in the old barn.", "session": "group"},
    {"role": "user", "text": "The label printer is broken and fails on every job.", "session": "group"},
]
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_DEEDS = ("keeps the keys of", "painted", "sold", "insures", "is repairing", "rents", "designed", "photographed")
_THINGS = ("the ferry", "the north greenhouse", "a harpsichord", "the bakery van", "the lighthouse", "two beehives")
_NOTES = {
    "MEMORY.md": [
        "Decided to keep the server logs for 30 days, because of the audit.",
        "Decided to rent 4 desks in the studio, because the team is small.",
    ],
    "USER.md": ["Name: Noor", "The user likes green tea."],
    "memory/2026-03-01.md": [
        "Decided to now rent 9 desks in the studio, because the team has grown.",
        "The user prefers aisle seats on flights.",
    ],
    "memory/2026-03-02.md": ["Lesson: the vendor's sandbox silently drops large uploads, so test them in production."],
    "memory/private/2026-03-03.md": ["The user prefers to see the dentist in the morning."],
    "memory/2026-03-14.md": [
        "Decided to now keep the server logs for 90 days, because of the audit.",
        "The user prefers metric units in every report.",
        "The spare key is under the heron. <!-- private -->",
    ],
    "memory/private/2026-03-14.md": ["The user prefers not to be called before nine."],
    TODAYS_NOTE: ["Replied to two emails and restarted the router."],
}


def name(dice: random.Random) -> str:
    """A made-up name that no other line holds."""
    return "".join(dice.choices(_SYLLABLES, k=5)).title()


def fact(dice: random.Random) -> str:
    return f"{name(dice)} {dice.choice(_DEEDS)} {dice.choice(_THINGS)}."


def lay_out(root: Path) -> Path:
    dice = random.Random(0)
    for path, lines in (_NOTES | {"memory/village.md": [fact(dice) for _ in range(20)]}).items():
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"# {file.stem}\n\n" + "".join(f"- {line}\n" for line in lines), "utf-8")
    return root


def read(root: Path) -> dict[str, str]:
    return {file.relative_to(root).as_posix(): file.read_text("utf-8") for file in root.rglob("*.md")}
