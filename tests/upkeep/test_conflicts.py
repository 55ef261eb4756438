"""Lines that may disagree both stay, the owner is told, and one command settles it."""

import shlex

import pytest
from distilling_support import memory, text_of

from agent_memsearch.api import AccessError, InputError
from support import TODAY, run, run_json, write

OLD, NEW = "The kiln is maintained by Ola", "The kiln is maintained by Piet"


def test_remember_names_the_line_and_its_command_settles_it(root):
    write(root, {"MEMORY.md": f"# Memory\n\n## Project Context\n- {OLD}\n"})
    said = run(root, "remember", NEW, "--category", "project", "--today", TODAY).stdout
    assert OLD in said and OLD in text_of(root) and NEW in text_of(root)
    (pair,) = run_json(root, "conflicts")["conflicts"]
    assert (pair["older"]["line"], pair["newer"]["text"]) == (4, NEW)
    assert pair["command"] in said
    run(root, *shlex.split(pair["command"])[1:])
    assert (OLD in text_of(root), text_of(root).count(NEW)) == (False, 1)
    assert run_json(root, "conflicts")["conflicts"] == []
    run(root, "undo")
    assert OLD in text_of(root)


def test_the_command_keeps_the_owners_text_as_text(root):
    new = "The kiln is maintained by Piet; it's $(touch x)"
    write(root, {"MEMORY.md": f"- {OLD}\n- {new}\n"})
    (pair,) = memory(root).conflicts(session="main")
    assert shlex.split(pair.command)[-1] == new


def test_the_report_covers_both_files_and_one_subject_at_a_time(root):
    write(root, {"MEMORY.md": "- The user likes olives\n\n## Bram\n- Lives in Ghent\n\n## Odile\n- Lives in Porto\n"})
    write(root, {"USER.md": "- The user doesn't like olives\n- Allergic to wasps\n- Allergic to walnuts\n"})
    (pair,) = memory(root).conflicts(session="main")
    assert {pair.older.path, pair.newer.path} == {"MEMORY.md", "USER.md"}
    assert not (root / "memory/embeddings").exists()


@pytest.mark.parametrize(
    "note",
    [
        "- Allowed:\n  - Reading the mail\n- Not allowed:\n  - Sending mail\n",
        "- Glaze trial 4, 12 → 19 tiles fired\n  - Blue: 7 tiles\n- Glaze trial 5, 19 → 30 tiles fired\n",
        "".join(f"## 2026-03-0{day}\n- Newsletter link: https://example.org/{day}\n" for day in (1, 2, 3)),
        "- Name: Odile\n- What to call them: Odile\n",
    ],
    ids=["lead-ins", "progress", "series", "labels"],
)
def test_lists_and_running_reports_are_no_conflicts(root, note):
    assert memory(write(root, {"MEMORY.md": note})).conflicts(session="main") == []


def test_a_pair_that_is_true_is_not_listed_again_wherever_it_moves(root):
    write(root, {"MEMORY.md": f"- {OLD}\n- {NEW}\n"})
    (pair,) = memory(root).conflicts(session="main")
    assert [alert.kind for alert in memory(root).heartbeat().alerts].count("conflict") == 1
    with pytest.raises(InputError, match="no pair"):
        memory(root).conflicts(session="main", keep_both=["0"])
    run(root, "conflicts", "--keep-both", pair.id, "--dry-run")
    assert memory(root).conflicts(session="main") == [pair]
    run(root, "conflicts", "--keep-both", pair.id)
    write(root, {"MEMORY.md": f"- Tea is at four\n- {NEW}\n- {OLD}\n"})
    assert memory(root).conflicts(session="main") == []


def test_replaces_takes_the_owners_word(root):
    write(root, {"MEMORY.md": "## Odile\n- Allergic to walnuts\n\n## Bram\n- Likes chess\n"})
    memory(root).remember("Allergic to hazelnuts", session="main", replaces="MEMORY.md:2")
    assert text_of(root).startswith(f"## Odile\n- Allergic to hazelnuts ({TODAY})")
    assert "walnuts" not in text_of(root)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("MEMORY.md", "names no line"),
        ("MEMORY.md:9", "no entry starts"),
        ("MEMORY.md:3", "about something else"),
        ("../outside.md:1", "no entry starts"),
    ],
)
def test_replaces_names_what_is_wrong_with_a_place(root, place, message):
    notes = {"MEMORY.md": f"- Team\n  - Ola\n- Tea is at four\n- {NEW}\n", f"memory/{TODAY}.md": f"- {OLD}\n"}
    with pytest.raises(InputError, match=message):
        memory(write(root, notes)).remember(NEW, session="main", replaces=place)
    assert {path: text_of(root, path) for path in notes} == notes


def test_replaces_carries_nothing_private_into_view_and_is_for_the_owner(root):
    write(root, {"USER.md": f"- {OLD}\n"})
    for text, session in ((f"{NEW} <!-- private -->", "main"), (NEW, "group")):
        with pytest.raises(AccessError):
            memory(root).remember(text, session=session, replaces="USER.md:1")
    assert text_of(root, "USER.md") == f"- {OLD}\n"
