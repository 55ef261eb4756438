"""Change anything private, and no byte that a group receives changes."""

import json
import random
import shutil

import pytest
from privacy_support import DOUBTFUL_MARKS, PRIVATE_HEADS
from reading_support import NOTES, opened, texts

from agent_memsearch.api import MemsearchError
from agent_memsearch.api.json_form import as_json
from agent_memsearch.indexer.seals import stamp_of
from support import write

SHARED = ["USER.md", "memory/2026-03-15.md", "memory/2026-03-14.md", "memory/archive/2026-01-02.md", "memory/team/a.md"]
PRIVATE = [
    "MEMORY.md",
    "memory.md",
    "memory/MEMORY.md",
    "memory/MEMORY-backup-2026-03-01.md",
    "memory/imports/codex/MEMORY.md",
    "memory/private/2026-03-15.md",
    "memory/2026-03-15-chat.md",
    "memory/dreaming/light/2026-03-14.md",
    "memory/team/pay.md",
    "memory/2026-03-13.md",
    "memory/processed/2026-03-13.md",
    "memory/archive/clinic/2026-03-10.md",
    "memory/team/Private notes/a.md",
    "memory/groups/managers/2026-03-15.md",
    "memory/groups/managers/2026-03-14.md",
    "memory/groups/board/2026-03-15.md",
]
OWN_GROUP, OWN_NOTE = "general", "memory/groups/general/2026-03-15.md"
HEADED, EXPIRED = "memory/2026-03-11.md", "memory/2025-01-01.md"
CONFIG = {"shared_paths": ["memory/team/"], "private_paths": ["pay.md", "memory/2026-03-13.md"]}
WORDS = ["deploy", "port", "8080", "birthday", "Ines", "moved", "to", "now", "杭州", "备份", "PAY-1423", "2026-03-01"]
MARK = " <!-- private -->"
LINK = "memory/2026-03-12.md"


def sentence(dice):
    return " ".join(dice.choices(WORDS, k=dice.randint(2, 5)))


def shared_note(dice, secret):
    """`dice` makes what is shared, and `secret` what is marked. Marked text above shared text keeps its length."""
    lines = []
    for _ in range(dice.randint(2, 5)):
        mark = secret.choice([MARK, " <!-- \u200fprivate -->", *(f" {mark}" for mark in DOUBTFUL_MARKS)])
        lines += [f"## {sentence(dice)}", f"- {sentence(dice)}, see [memory](../MEMORY.md) and ![[MEMORY]]"]
        lines += dice.choice(
            [
                [f"- {sentence(secret)}{mark}", f" - {sentence(secret)}", f"- {sentence(dice)}"],
                ["", "| what | when |", "|---|---|", f"| {sentence(secret)} |{mark}", f"| {sentence(dice)} |"],
                ["", f"{sentence(secret)}:{mark}", f"- {sentence(secret)}", "", sentence(dice)],
                [f"### {sentence(secret)}{MARK}", f"- Timezone: {secret.choice(['Asia/Tokyo', 'UTC-11'])}"],
                [f"### {sentence(secret)}{mark}", "<!--", f"## {sentence(secret)}", "-->", f"- {sentence(secret)}"],
                [
                    f"### Doctor{mark}",
                    "",
                    "<<<<<<< a",
                    "=======",
                    f"## {sentence(secret)}",
                    ">>>>>>> b",
                    sentence(secret),
                ],
                [f"- {sentence(dice)}"],
            ]
        )
    return "\n".join([*lines, f"## Last{MARK}", *(f"- {sentence(secret)}" for _ in range(secret.randrange(9)))])


def lay_out(root, seed, secret):
    dice = random.Random(seed)
    shared = {path: shared_note(dice, secret) for path in (*SHARED, OWN_NOTE)}
    config = CONFIG | {"group_days": [None, 30][seed % 2], "group_chats": "separate" if seed % 3 else "shared"}
    write(root, {**shared, ".memsearch/config.json": json.dumps(config)})
    write(root, {HEADED: f"{secret.choice(PRIVATE_HEADS)}\n- {sentence(secret)}\n"})
    write(root, {EXPIRED: f"- {sentence(secret if config['group_days'] else dice)}\n"})
    for path in [*PRIVATE, LINK]:
        (root / path).unlink(missing_ok=True)
    for path in secret.sample(PRIVATE, secret.randint(0, len(PRIVATE))):
        lines = "\n".join(f"- {sentence(secret)}" for _ in range(secret.randrange(12)))
        write(root, {path: secret.choice([lines, lines, shared[secret.choice(SHARED)], b"caf\xe9"])})
    if secret.random() < 0.7:
        (root / LINK).symlink_to(root / secret.choice(PRIVATE))


def annotate_as_the_owner(root, seed, secret):
    """Links and cues between any lines, shared ones too. The cues are what the groups will ask."""
    shutil.rmtree(root / "memory/.annotations", ignore_errors=True)
    asked = sentence(random.Random(seed))

    def place():
        return f"{secret.choice([*SHARED, *SHARED, OWN_NOTE, *PRIVATE])}:{secret.randint(1, 12)}"

    links = [{"old": place(), "new": place()} for _ in range(40)]
    done = opened(root).annotate([*links, *({"at": place(), "cues": [asked, "Ines"]} for _ in range(40))])
    assert done.links and done.cues


def received(root, seed, caplog):
    """Every answer, error and warning that groups and subagents get."""
    dice, memory = random.Random(seed), opened(root)
    questions = [sentence(dice), sentence(dice) + " yesterday", "brithday"]
    places = [
        None,
        *SHARED,
        *(f"{path}:{dice.randint(1, 60)}" for path in SHARED),
        *PRIVATE,
        *(LINK, OWN_NOTE, HEADED, EXPIRED),
        "memory/../MEMORY.md",
        "../workspace/MEMORY.md",
    ]
    calls = [
        *((memory.search, {"text": text, "k": 50, "explain": True}) for text in questions),
        (memory.search, {"text": questions[0], "layer": ["long-term", "other"]}),
        (memory.search, {"text": questions[0], "since": "2026-03-13"}),
        (memory.context, {"text": questions[0], "budget": 700}),
        (memory.about, {"topic": "Ines"}),
        (memory.load, {}),
        (memory.load, {"budget": 400}),
        *((memory.show, {"place": place}) for place in places),
        (memory.status, {}),
    ]
    caplog.clear()
    answers = [str(memory.workspace.zone)]
    for session, chat in (("group", None), ("subagent", None), ("group", OWN_GROUP)):
        for call, arguments in calls:
            try:
                answers.append(json.dumps(as_json(call(**arguments, session=session, chat=chat))))
            except MemsearchError as error:
                answers.append(repr(error))
    return answers, caplog.messages[:]


@pytest.mark.parametrize("seed", range(6))
def test_a_group_receives_the_same_bytes_whatever_is_private(root, seed, caplog):
    secret = random.Random(seed + 1000)
    lay_out(root, seed, secret)
    first = received(root, seed, caplog)
    assert json.loads(first[0][1])["results"]
    for turn in range(3):
        lay_out(root, seed, secret)
        annotate_as_the_owner(root, seed, secret)
        if turn == 2:
            shutil.rmtree(root / "memory/embeddings")
        if secret.random() < 0.7:
            texts(root, "the owner looks too")
            opened(root).search("and so does another group", session="group", chat="managers")
        assert received(root, seed, caplog) == first


def test_an_entry_that_turns_private_is_gone_from_the_next_answer(root):
    write(root, NOTES)
    assert "quince" in texts(root, "quince", "group")[0]
    write(root, {"memory/2026-03-01.md": NOTES["memory/2026-03-01.md"].replace("fence.", f"fence.{MARK}")})
    assert "quince" not in str(opened(root).search("quince", session="group").results)
    assert "quince" in texts(root, "quince")[0]
    assert "deploy" in texts(root, "deploy", "group")[0]
    write(root, {".memsearch/config.json": '{"private_paths": ["2026-03-14.md"]}'})
    assert "deploy" not in str(opened(root).search("deploy", session="group").results)


def test_the_two_indexes_never_touch(root):
    index = write(root, NOTES) / "memory/embeddings"
    texts(root, "birthday", "group")
    assert not (index / "private").exists()
    opened(root).index()
    before = stamp_of(index / "shared/index.sqlite3"), stamp_of(index / "shared/chroma")
    write(root, {"MEMORY.md": "- The birthday moved."})
    opened(root).index()
    assert before == (stamp_of(index / "shared/index.sqlite3"), stamp_of(index / "shared/chroma"))
    held = b"".join(file.read_bytes() for file in (index / "shared").rglob("*") if file.is_file())
    assert [word in held for word in (b"kettle", b"birthday", b"heron", b"salary", b"boats")] == [True, *[False] * 4]


@pytest.mark.parametrize("variable", [("MEMSEARCH_SESSION", "group"), ("OPENCLAW_SHELL", "exec")])
def test_the_environment_is_a_ceiling(root, variable, monkeypatch):
    as_group = texts(write(root, NOTES), "birthday", "group")
    monkeypatch.setenv(*variable)
    assert texts(root, "birthday", "main") == as_group
    assert "MEMORY.md" not in opened(root).load(session="main").files
    assert opened(root).index().files == opened(root).status(session="main").files == 5
