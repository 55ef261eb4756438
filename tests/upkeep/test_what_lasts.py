"""What the built-in distiller writes, offers and leaves, what gives way when room runs out, and the brief."""

import random
import re
from datetime import date, timedelta
from os.path import normpath

import pytest
from distilling_support import DECISION, NOTE, OLD_NOTE, bullets, memory, text_of

from support import write

RULE = "From now on, never send a quote to a customer before Ilse has read it."


def add(text, line, note=NOTE):
    return {"op": "add", "path": "MEMORY.md", "text": text, "sources": [{"path": note, "line": line}]}


def test_a_working_days_junk_stays_out(root):
    junk = [
        "Ilse gave the go-ahead to carry on with the import.",
        "Pushed `9f3c2ab1` to main, titled `Tighten the quote template`.",
        "Checks confirmed: the linter is clean and 41 tests pass.",
        "Option B: keep both suppliers, still to be decided.",
        "It was the cheaper one, so we decided to take it.",
    ]
    reading = "## 读到的文章\n" + bullets("某报告称 48% 的门店已经改用电子价签", "缺点：前期投入较高")
    write(root, {"MEMORY.md": "## Memory Architecture\n- Notes are daily.\n", NOTE: bullets(*junk, RULE) + reading})
    assert [(change.text, change.heading) for change in memory(root).consolidate().changes] == [
        (RULE, "Important Decisions")
    ]


def test_review_keeps_the_best_twenty_doubts_for_two_weeks(root):
    shops = [f"{a}{b}" for a in ("Ar", "Bel", "Cor", "Dun", "El") for b in ("ford", "wick", "mere", "ton", "by")]
    write(root, {NOTE: bullets(*(f"The {shop} shop closes early on market days." for shop in shops))})
    plan = [add(f"The {shop} shop, run by Quill, closes early on market days.", n) for n, shop in enumerate(shops, 1)]
    assert len(memory(root).consolidate(plan=plan, partial=True).proposals) == 20
    assert memory(root).consolidate(plan=plan, partial=True).proposals == ()
    assert len(memory(root, "2026-03-29").review().proposals) == 20
    assert memory(root, "2026-03-30").review().proposals == ()


@pytest.mark.parametrize(
    "line", ["Keep the old van or sell it: decision pending.", "仓库搬到东区还是留在原地，方案尚未决定。"]
)
def test_a_choice_that_is_still_open_is_neither_written_nor_offered(root, line):
    write(root, {NOTE: f"## Decisions\n{bullets(line)}"})
    result = memory(root).consolidate()
    assert result.changes == () and result.proposals == ()


def test_a_near_miss_is_offered_once(root):
    write(root, {NOTE: bullets("The label printer only works on the `shop` queue, never on `front`.")})
    result = memory(root).consolidate()
    assert result.changes == () and [item.doubt for item in result.proposals] == ["it may not last"]
    memory(root).review(reject="all")
    assert memory(root, "2026-03-16").consolidate().proposals == ()


@pytest.mark.parametrize("seed", range(3))
def test_rules_stay_longest_and_then_decisions(root, monkeypatch, seed):
    entries = [
        RULE,
        "合同一律先交给法务过目。",
        DECISION,
        "The van is parked behind the bakery.",
        "The boiler is a Vaillant.",
    ]
    for age, text in enumerate(random.Random(seed).sample(entries, len(entries))):
        note = f"memory/{date(2026, 3, 10) + timedelta(age)}.md"
        write(root, {"MEMORY.md": text_of(root) or "## Notes\n", note: bullets(text)})
        memory(root).consolidate(plan=[add(text, 1, note) | {"heading": "Notes"}])
    for room in (3, 2):
        monkeypatch.setenv("MEMSEARCH_MEMORY_MAX_LINES", str(room + 2))
        memory(root).consolidate(plan=[])
        assert [text for text in entries if text in text_of(root)] == entries[:room]


def test_the_brief_gives_each_line_once_with_its_subject_and_voice(root):
    said = f"{RULE} <!-- memsearch origin=owner -->"
    note = "## Kiln repair\n### Findings\n" + bullets("The thermocouple reads 40 degrees low.", said)
    filler = (f"Shelf {number} of the store room holds spare parts for the delivery van." for number in range(200))
    files = {"MEMORY.md": bullets(*filler, "The kiln has a type K thermocouple."), "memory/2026-03-13.md": note}
    brief = memory(write(root, {**files, NOTE: note})).brief("consolidate")
    lines = ["3 [on 2 days] The thermocouple reads 40 degrees low.", f"4 [owner, on 2 days] {RULE}"]
    assert brief.endswith("\n".join(["NOTES", f"NOTE {NOTE}", "# Kiln repair", "## Findings", *lines, ""]))
    assert "- The kiln has a type K thermocouple." in brief and len(brief) < 9000


@pytest.mark.parametrize("folder", ["memory", "memory/private", "memory/daily"])
def test_links_in_a_moved_note_lead_where_they_did(root, folder):
    up = "../" * (folder.count("/") + 1)
    targets = ["plan.md#costs", "./img/a%20b.png", f"{up}docs/setup.md", f"{up}../outside.md", "photo.jpg"]
    lines = [f"- See [this]({targets[0]}), ![that]({targets[1]} 'Title') and [[{targets[2]}|setup]].", ""]
    lines += [f"[out]: {targets[3]}", f'<img src="{targets[4]}">', ""]
    same = [
        "[a](https://example.org/x.md) [b](#top) [[plan]] `[c](plan.md)` [d](memory/plan.md) ![e](found-by-name.png)"
    ]
    same += ["```", "[f](plan.md)", "```", ""]
    note = OLD_NOTE.replace("memory", folder)
    write(root, {note: "\r\n".join([*lines, *same]), f"{folder}/photo.jpg": b""})
    before = (root / note).read_bytes()
    result = memory(root).compress()
    (moved,) = (root / change.to for change in result.changes)
    text = moved.read_bytes().decode()
    links = re.findall(r"(?:\]\(|\[\[|\]: |src=\")([^ )|\"\r]+)", text)[:5]
    assert [normpath(moved.parent / link) for link in links] == [normpath(root / folder / link) for link in targets]
    assert text.endswith("\r\n".join(same))
    memory(root).undo(result.id, session="main")
    assert (root / note).read_bytes() == before
