"""`extra_paths` and `exclude_paths`."""

import shutil
import sys
from pathlib import Path

import pytest
from daemon_support import configure
from distilling_support import DECISION, notes_of
from reading_support import NOTES, append, best, opened, texts

from agent_memsearch.api import Memory
from agent_memsearch.hosts.doctor.examination import diagnose
from agent_memsearch.workspace.errors import InputError, MemsearchError
from support import TODAY, run, run_json, write

KILN = "The kiln is fired to cone six on Fridays."
PAGE = "../vault/Pottery/kiln.md"


@pytest.fixture
def vault(root):
    configure(write(root, NOTES), extra_paths=["../vault"])
    pages = {"Pottery/kiln.md": f"# Kiln\n- {KILN}\n", "2026-03-14.md": f"- {DECISION}\n- {DECISION}\n"}
    unread = {".trash/old.md": "- Binned.", ".draft.md": "- Binned.", "node_modules/a/README.md": "- Binned."}
    return write(root.parent / "vault", pages | unread | {"2026-01-05.md": "- Bought clay.\n", "photo.png": b"\x89"})


def outside(root):
    return sorted(path for path, (note, _) in Memory(root).workspace.scan(outside=True).notes.items() if note.outside)


def test_the_owner_finds_a_note_by_a_path_that_show_opens(root, vault):
    found = run_json(root, "query", "when is the kiln fired?")["results"][0]
    assert (found["path"], found["start_line"], found["layer"]) == (PAGE, 2, "other")
    assert KILN in run(root, "show", f"{PAGE}:2").stdout
    assert opened(root).show(str(vault / "Pottery/kiln.md"), session="main").path == PAGE
    assert outside(root) == ["../vault/2026-01-05.md", "../vault/2026-03-14.md", PAGE]
    assert DECISION not in opened(root).load(session="main").text
    for path in ("../vault/.trash/old.md", "../vault/photo.png", "../vault/../vault2/a.md"):
        with pytest.raises(InputError, match="there is no note"):
            opened(root).show(path, session="main")


def test_nothing_about_the_folders_reaches_a_guest(root, vault, caplog):
    def received():
        caplog.clear()
        answers = []
        for session in ("group", "subagent"):
            memory = opened(root)
            answers += [memory.search("kiln Fridays", session=session), memory.status(session=session)]
            answers += [memory.index(session=session).skipped, memory.load(session=session)]
            with pytest.raises(MemsearchError) as refused:
                memory.show(PAGE, session=session)
            answers.append(str(refused.value))
        return answers, caplog.messages

    configure(root, shared_paths=["*"])
    before = received()
    write(vault, {"latin.md": b"caf\xe9"})
    configure(root, shared_paths=["*"], extra_paths=["../vault", "/no/such", "a\0b", "~nobody-here/x", "..", "memory"])
    assert KILN in best(root, "kiln").text
    assert received() == before


def test_no_writer_touches_them_and_each_says_so(root, vault):
    before, memory = notes_of(vault), opened(root)
    (left,) = memory.forget("cone six", session="main").skipped
    assert (left.sources[0].path, "extra_paths" in left.reason) == (PAGE, True)
    with pytest.raises(InputError, match="only reads"):
        memory.forget("cone six", session="main", only=[f"{PAGE}:2"])
    with pytest.raises(InputError, match="only reads"):
        memory.remember("The kiln is fired on Mondays.", session="main", replaces=f"{PAGE}:2")
    memory.dedup(session="main", remove=True)
    assert all(source.path.startswith("memory/") for each in memory.consolidate().changes for source in each.sources)
    memory.compress()
    # What stands only in a vault is not yet in memory.
    assert memory.remember("Bought clay.", session="main", to="private").changes
    assert notes_of(vault) == before


def test_a_folder_that_is_away_is_named_and_comes_back(root, vault):
    assert best(root, "kiln").path == PAGE
    vault.rename(away := vault.with_name("away"))
    assert "'../vault' in extra_paths can't be listed" in opened(root).status(session="main").skipped["../vault"]
    assert not any(KILN in text for text in texts(root, "kiln"))
    away.rename(vault)
    assert best(root, "kiln").path == PAGE


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        (["~/notes", "../one/notes/"], ["HOME/notes/a.md", "../one/notes/a.md"]),
        (["../one", "../one/notes", "../one", " "], ["../one/notes/a.md"]),
        (["../one/notes/a.md"], ["../one/notes/a.md"]),
        (["../linked"], ["../one/notes/a.md"]),
        (["../.hidden/notes"], ["../.hidden/notes/a.md"]),
        (["docs"], ["docs/a.md"]),
        ([".."], ["../one/notes/a.md", "AGENTS.md", "docs/a.md"]),
        (["memory", "memory/private", "USER.md"], []),
    ],
)
def test_each_note_is_found_once_however_its_folder_is_named(root, named, expected):
    write(root, NOTES | dict.fromkeys(["docs/a.md", "AGENTS.md", "../one/notes/a.md", "../.hidden/notes/a.md"], "a"))
    write(Path.home(), {"notes/a.md": "a"})
    (root.parent / "linked").symlink_to("one/notes")
    configure(root, extra_paths=named)
    assert outside(root) == sorted(path.replace("HOME", f"../../{Path.home().name}") for path in expected)
    assert all(opened(root).show(path, session="main").text == "a" for path in outside(root))
    assert {note.path for note in Memory(root).workspace.notes()} == set(NOTES)


def test_no_link_is_followed_out_of_a_folder(root, vault):
    write(root.parent, {"elsewhere/diary.md": "- Dear diary."})
    links = {"diary.md": "../elsewhere/diary.md", "away": "../elsewhere", "loop": ".", "same.md": "Pottery/kiln.md"}
    for name, target in (links | {"agent": root / "memory"}).items():
        (vault / name).symlink_to(target)
    (root / "memory/vault").symlink_to(vault)
    assert len(outside(root)) == 3
    assert list(opened(root).status(session="main").skipped) == ["../vault/away", "../vault/diary.md"]
    with pytest.raises(InputError, match="there is no note"):
        opened(root).show("../vault/diary.md", session="main")


@pytest.mark.parametrize(
    "glob", ["pottery/", "Pottery/**", "vault/Pottery", "../vault/Pottery/*.md", "kiln.md", "FULL"]
)
def test_a_glob_leaves_out_notes_of_a_folder(root, vault, glob):
    configure(root, extra_paths=["../vault"], exclude_paths=[glob.replace("FULL", f"{vault}/Pottery/")])
    assert outside(root) == ["../vault/2026-01-05.md", "../vault/2026-03-14.md"]
    with pytest.raises(InputError, match="there is no note"):
        opened(root).show(PAGE, session="main")


def test_an_excluded_note_is_read_by_no_session_and_no_job(root):
    write(root, NOTES | {"memory/2026-03-14.md": f"- {DECISION}\n", "wider.json": "{}"})
    assert DECISION in best(root, "billing database", "group").text
    configure(root, exclude_paths=["2026-03-14.md", "processed/"])
    memory = opened(root)
    for session in ("main", "group"):
        assert "Postgres" not in str(texts(root, "billing database", session)) + memory.load(session=session).text
        with pytest.raises(InputError, match="there is no note"):
            memory.show("memory/2026-03-14.md", session=session)
    lifted = Memory(root, config=root / "wider.json", today=TODAY, env={"MEMSEARCH_SESSION": "group"})
    assert "Postgres" not in lifted.load(session="group").text
    assert memory.consolidate().changes == ()
    assert memory.compress().counts["moved"] == 1
    assert "exclude_paths" in memory.forget("Postgres", session="main").skipped[0].reason


def test_doctor_names_a_setting_that_does_nothing(root, vault):
    (root.parent / "empty").mkdir()
    configure(root, extra_paths=["../vault", "../empty", "memory/private"], exclude_paths=["Pottery/", "nothing/"])
    said = [finding.message for finding in diagnose(opened(root)) if finding.check == "folders"]
    assert [message.split("'")[1] for message in said] == ["../empty", "memory/private", "nothing/"]


@pytest.mark.skipif(sys.platform != "linux", reason="file events are Linux's")
def test_the_daemon_hears_of_changes_in_a_folder(root, vault):
    from agent_memsearch.api.daemon.file_events import current_scan

    def heard():
        scans = [current_scan(Memory(root).workspace, outside=True) for _ in range(3)]
        assert scans[0].notes == scans[2].notes == Memory(root).workspace.scan(outside=True).notes
        return scans[0]

    size = heard().notes[PAGE][1].st_size
    append(vault / "Pottery/kiln.md", "- Glaze.\n")
    assert heard().notes[PAGE][1].st_size > size
    write(vault, {"New/page.md": "- New.\n"})
    assert "../vault/New/page.md" in heard().notes
    shutil.rmtree(vault)
    assert "../vault" in heard().skipped
    write(vault, {"back.md": "- Back.\n"})
    assert "../vault/back.md" in heard().notes
    assert "../vault/back.md" not in current_scan(Memory(root).workspace, outside=False).notes
