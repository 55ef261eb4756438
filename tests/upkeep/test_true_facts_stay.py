"""One rule, in every writer and in search: a line goes only for one that surely replaces it, on the same subject."""

import pytest
from distilling_support import NOTE, memory, text_of

from support import TODAY, write

FURTHER = [
    ("Odile is allergic to walnuts.", "Odile is allergic to mussels."),
    ("Bram plays the oboe.", "Bram plays the cello."),
    ("Bram has a son named Joost.", "Bram has a son named Wim."),
    ("Odile has choir on Monday.", "Odile has choir on Friday."),
    ("Odile is on the harbour committee.", "Bram is on the harbour committee."),
    ("The mail server listens on port 25.", "The test mail server listens on port 2525."),
    ("Room 4 costs 90 a night.", "Room 5 costs 120 a night."),
    ("Paid the glazier 60 euros.", "Paid the glazier 75 euros."),
    ("小岚对核桃过敏。", "小岚对芒果过敏。"),
    ("Maëlle boit du café", "Maëlle ne boit pas de café"),
    ("Mi tío vive cerca del puerto", "Mi tía vive cerca del puerto"),
    ("土曜日に店を開ける", "土曜日に店を開けない"),
    ("Паром ходит по субботам", "Паром не ходит по субботам"),
    ("The library supports version 2.", "The library supports version 3."),
    ("My cousin's birthday is on 2 March.", "My cousin's birthday is on 9 August."),
    ("The pool is open on Monday.", "The pool is now open on Sunday."),
    ("Never fire the kiln on Sunday evenings.", "Never fire the kiln on Sundays."),
    ("Never pay an invoice without a receipt.", "Never pay an invoice."),
    ("Odile is allergic to horse hair.", "Odile is allergic to horses."),
    ("Wim is my brother-in-law.", "Wim is my brother."),
    ("Prefers rail over bus.", "Prefers bus over taxi."),
    ("老邱是副校长。", "老邱是校长。"),
    ("~~Take the night train~~", "Take the night train"),
    ("Trip to the coast (2026-06-01)", "Trip to the coast (2026-09-12)"),
    ("The rent is 900 euros.", "The rent is 950 euros."),
    ("Odile's birthday is on 3 May.", "Odile's birthday is on 7 June."),
]
CHANGED = [
    ("The rent is 900 euros.", "The rent is now 950 euros."),
    ("The audit is on 3 May.", "The audit was moved to 7 June."),
    ("The bins go out on Monday.", "The bins now go out on Thursday."),
    ("Bram drinks coffee.", "Bram no longer drinks coffee."),
    ("We use Redis for the queue.", "We use Kafka instead of Redis for the queue."),
    ("Lives in Ghent", "Now lives in Porto"),
    ("My landlord is Wim.", "My new landlord is Joost."),
    ("Mail port: 25", "Mail port: 25 → 587"),
    ("房租是3000元。", "房租改为3500元。"),
    ("Die Miete ist 900 Euro.", "Die Miete ist jetzt 950 Euro."),
]


@pytest.mark.parametrize(("old", "new"), FURTHER)
def test_a_further_fact_joins_the_first(root, old, new):
    memory(write(root, {"MEMORY.md": f"# Memory\n\n- {old}\n"})).remember(new, session="main")
    assert f"- {old}\n" in text_of(root) and f"- {new} ({TODAY})" in text_of(root)


@pytest.mark.parametrize(("old", "new"), CHANGED)
def test_a_sure_change_replaces_only_the_line_on_its_subject(root, old, new):
    write(root, {"MEMORY.md": f"# Memory\n\n## Larch Street\n- {old}\n\n## Rowan Street\n- {old}\n"})
    memory(root).remember(new, session="main", category="Rowan Street")
    assert text_of(root).startswith(f"# Memory\n\n## Larch Street\n- {old}\n\n## Rowan Street\n- {new} ({TODAY})")
    assert text_of(root).count(f"{old}\n") == 1


def test_search_marks_what_a_writer_would_replace(root):
    pairs = [*FURTHER[:8], *CHANGED[:5], ("The deposit is 1,800 pounds.", "The deposit is 1800 pounds.")]
    days = ("memory/2026-03-01.md", NOTE)
    write(root, {day: "".join(f"- {pair[side]}\n" for pair in pairs) for side, day in enumerate(days)})
    found = (result for old, _ in pairs for result in memory(root).search(old, session="main").results)
    assert {result.text[2:] for result in found if result.superseded_by} == {old for old, _ in CHANGED[:5]}


@pytest.mark.parametrize(
    "later",
    [
        "## Rowan Street\n- The rent is 950 euros.",
        "## Larch Street\n> The rent is 950 euros.",
        "## Larch Street\nuser: hello\n\nassistant: The rent is 950 euros.",
        "## Larch Street\n- The rent is 950 euros. <!-- memsearch origin=other -->",
        "## Larch Street\n- ~~The rent is 950 euros.~~",
        "## Larch Street\n- Is the rent 950 euros?",
    ],
)
def test_another_subject_raw_text_or_a_dead_line_overrules_nothing(root, later):
    old = "## Larch Street\n- The rent is 900 euros.\n"
    write(root, {"MEMORY.md": old, "memory/2026-03-01.md": old, NOTE: later})
    assert not any(result.superseded_by for result in memory(root).search("the rent", session="main").results)
    memory(root).consolidate()
    assert text_of(root).startswith(old)


def test_the_same_words_about_someone_else_are_new(root):
    write(root, {"MEMORY.md": "## Odile\n- Allergic to walnuts\n\n## Bram\n- Likes chess\n"})
    reports = [memory(root).remember("Allergic to walnuts", session="main", category="Bram") for _ in range(2)]
    assert [len(report.changes) for report in reports] == [1, 0]
    assert memory(root).remember("Odile is allergic to walnuts", session="main").skipped


def test_a_fact_is_not_filed_under_someone_elses_heading(root):
    write(root, {"MEMORY.md": "# Memory\n\n## Odile\n\n### Preferences\n- Likes tea\n"})
    memory(root).remember("Prefers window seats", session="main", category="preference")
    assert "## Odile\n\n### Preferences\n- Likes tea\n\n## " in text_of(root)


def test_the_nightly_job_carries_the_subject_along(root):
    decided = "We decided to use {} for storage."
    write(root, {"MEMORY.md": f"## Project Larch\n- {decided.format('Postgres')}\n"})
    write(root, {NOTE: f"## Project Rowan\n- {decided.format('SQLite')}\n"})
    memory(root).consolidate()
    assert f"## Project Larch\n- {decided.format('Postgres')}\n" in text_of(root)
    assert f"Project Rowan: {decided.format('SQLite')}" in text_of(root)


def test_what_happens_again_is_captured_again(root):
    def said(time):
        return {"role": "user", "text": "Finished the backup of the photo archive.", "time": time}

    times = ["2026-03-13 09:00", "2026-03-14 09:00", "2026-03-14 21:00"]
    assert [len(memory(root).capture(messages=map(said, times)).items) for _ in range(2)] == [3, 0]


@pytest.mark.parametrize("lead", ["{} (north yard)", "{} is a client.", "{}:\n", "**{}**", "{} and sons\n"])
def test_a_line_above_a_list_is_its_subject(root, lead):
    lists = [f"{lead.format(name)}\n- Birthday is on 3 May\n- Is allergic to walnuts\n" for name in ("Odile", "Bram")]
    write(root, {"MEMORY.md": "## Clients\n" + "\n".join(lists)})
    assert memory(root).dedup(session="main", remove=True).changes == ()
    memory(root).remember("Birthday is on 9 June", session="main", category="Clients")
    assert all(each in text_of(root) for each in lists)
    memory(root).forget("Bram", session="main")
    assert (text_of(root).count("3 May"), text_of(root).count("9 June")) == (1, 1)


def test_a_category_that_several_subjects_have_names_none_of_them(root):
    note = "## Larch\n### Config\n- Port: 8080\n\n## Rowan\n### Config\n- Port: 9090\n"
    memory(write(root, {"MEMORY.md": note})).remember("Port: 7070", session="main", category="Config")
    assert text_of(root).startswith(f"{note}\n## Config\n- Port: 7070")
    (change,) = memory(root).remember("Port: now 9191", session="main", category="Rowan > Config").changes
    assert change.old == "Port: 9090"


def test_compress_takes_an_announced_change_to_an_undated_line(root):
    write(root, {"USER.md": "- Lives in Ghent\n", "memory/2026-03-01.md": "- I now live in Porto.\n"})
    memory(root).compress()
    assert "Porto" in text_of(root, "USER.md")
