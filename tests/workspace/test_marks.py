"""In each note, every line with SECRET must be hidden from groups and every line with OPEN must not."""

import pytest
from privacy_support import DOUBTFUL_MARKS, PRIVATE_HEADS

from agent_memsearch.workspace.notes.entries import parse_entries, shared_lines

MARK = "<!-- private -->"
POSITIONS = {
    "after a bullet": "- OPEN\n- SECRET @\n- OPEN",
    "inside a bullet": "- OPEN\n- @ SECRET\n- OPEN",
    "before a bullet's dash": "- OPEN\n\n@ - SECRET\n  - SECRET\n\n- OPEN",
    "on a parent": "- SECRET @\n  - SECRET\n\n    SECRET\n- OPEN",
    "on a child": "- SECRET\n  - SECRET @\n  - SECRET\n- OPEN",
    "on a wrapped line": "- OPEN\n- SECRET\nSECRET @\n- OPEN",
    "on a bullet that wraps into bold": "- SECRET @\n**SECRET** SECRET\n- OPEN",
    "on a bullet above a label": "- SECRET @\n**OPEN:**\n- OPEN",
    "on a bullet with code under it": "- SECRET @\n```\nSECRET\n```\n- OPEN",
    "on a bullet that leads to a table": "- SECRET: @\n\n| SECRET |\n|---|\n| SECRET |\n\n- OPEN",
    "on a bullet with a heading inside": "- SECRET @\n  ### SECRET\n  SECRET\n- OPEN",
    "on a numbered item": "1. OPEN\n2. SECRET @\n3. OPEN",
    "in a paragraph": "OPEN\n\nSECRET\nSECRET @\nSECRET\n\nOPEN",
    "in a quote": "> ## SECRET @\n> SECRET\n\nOPEN",
    "after a heading": "## OPEN\n- OPEN\n## SECRET @\n- SECRET\n### SECRET\n- SECRET\n## OPEN\n- OPEN",
    "inside a heading": "## @ SECRET\n- SECRET\n## OPEN",
    "before a heading's hashes": "- OPEN\n\n@ ## SECRET\n- SECRET\n\n- SECRET\n## OPEN",
    "under a heading": "## SECRET\n@\n- SECRET\n- SECRET\n## OPEN",
    "a blank line under a heading": "## SECRET\n\n@\n\n- SECRET\n- SECRET\n## OPEN",
    "above a heading": "- OPEN\n\n@\n## SECRET\n- SECRET\n## OPEN",
    "on a title underlined with =": "OPEN\n\nSECRET @\n======\n- SECRET\n\n# OPEN",
    "on a title underlined with -": "OPEN\n\nSECRET @\n------\n- SECRET\n\nSECRET\n## OPEN",
    "under an underlined title": "OPEN\n\nSECRET\n------\n@\n- SECRET\n- SECRET\n## OPEN",
    "on a heading with no space": "##SECRET @\n- SECRET\n##OPEN\n- OPEN",
    "on a section with a Chinese tag": "## SECRET @\n#健康 SECRET\n- SECRET\n## OPEN",
    "on a label": "SECRET: @\n- SECRET\n- SECRET\n\nOPEN",
    "on a line right above a list": "SECRET is ill. @\n- SECRET\n- SECRET\n\nOPEN",
    "on a bold line": "**SECRET** @\n- SECRET\n- SECRET\n\nOPEN",
    "on a label of a loose list": "**SECRET：** @\n\n- SECRET\n\n- SECRET\n\nOPEN",
    "on two labels in a row": "SECRET: @\n- SECRET\n\nSECRET: @\n- SECRET\n- SECRET\n\nOPEN",
    "above a bullet": "- OPEN\n\n@\n- SECRET\n- OPEN",
    "under a bullet": "- OPEN\n- SECRET\n@\n\n- OPEN",
    "between two bullets": "- OPEN\n- SECRET\n@\n- SECRET\n- OPEN",
    "alone between paragraphs": "OPEN\n\n@\n\nSECRET\n\nOPEN",
    "alone at the end": "OPEN\n\nSECRET\n\n@\n",
    "on the first line": "@\n\n# SECRET\n- SECRET\n# SECRET",
    "under front matter": "---\ntags: x\n---\n@\n# SECRET\n# SECRET",
    "in front matter": "---\ntitle: SECRET @\n---\n# SECRET\n# SECRET",
    "as a key of front matter": "---\nPrivate: true\n---\n# SECRET\n- SECRET",
    "on a row": "| OPEN |\n|---|\n| OPEN |\n| SECRET | @\n| OPEN |",
    "in a cell": "| OPEN |\n|---|\n| SECRET @ |\n| OPEN |",
    "on a table's header": "| SECRET @ |\n|---|\n| SECRET |\n| SECRET |\n\nOPEN",
    "on a table's rule": "| SECRET |\n|---| @\n| SECRET |\n| SECRET |\n\nOPEN",
    "above a table": "OPEN\n\n@\n| SECRET |\n|---|\n| SECRET |\n\nOPEN",
    "in code": "OPEN\n\n```\nSECRET\n\nSECRET @\n```\nOPEN",
    "on a fence": "OPEN\n\n```sh @\nSECRET\n\n# SECRET\n```\n\n# OPEN",
    "on a closing fence": "OPEN\n\n```\nSECRET\n\nSECRET\n``` @\n\nOPEN",
    "above code": "OPEN\n\n@\n```\nSECRET\n\nSECRET\n```\nOPEN",
    "after a fence left open": "```\nOPEN\n- SECRET @\n- OPEN\n## SECRET @\n- SECRET\n## OPEN",
    "between a fence left open and the next": "```\nx\n## SECRET @\n```\nSECRET\n```\n- SECRET\n## OPEN",
    "on a section whose code is left open": "## SECRET @\n```sh\n# SECRET\nSECRET\n## OPEN\n- OPEN\n# OPEN",
    "on a section with a comment in code": "## SECRET @\n```sh\n# SECRET\n```\nSECRET\n## OPEN",
    "with a closing mark": "OPEN\n\n@\n- SECRET\n\n## SECRET\nSECRET\n<!-- /private -->\n- OPEN",
    "twice before a closing mark": "OPEN\n\n@\n- SECRET\n- SECRET\n\n@\nSECRET\n\n<!-- /private -->\n\nOPEN",
    "as start and end": "OPEN\n\n<!-- private:start -->\n- SECRET\n- SECRET\n<!-- private:end -->\n- OPEN",
    "as begin and end": "OPEN\n\n<!-- BEGIN PRIVATE -->\n- SECRET\n- SECRET\n<!-- END PRIVATE -->\n\nOPEN",
    "on a parent with a child one space in": "- SECRET @\n - SECRET\n- OPEN",
    "on a section with a git conflict": (
        "## SECRET @\n\n<<<<<<< HEAD\n=======\n## SECRET\n>>>>>>> laptop\n- SECRET\n## OPEN"
    ),
    "on one side of a git conflict": "OPEN\n\n<<<<<<< a\n- SECRET @\n\n=======\n\n- SECRET\n\n>>>>>>> b\n\nOPEN",
    "on a section with half a conflict left": "## SECRET @\n\nSECRET\n=======\n- SECRET\n## OPEN",
    "on a section with a heading commented out": "## SECRET @\n- SECRET\n<!--\n\n## SECRET\n-->\n- SECRET\n## OPEN",
    "on a section with a comment in a bullet": "## SECRET @\n- SECRET <!--\n## SECRET\n-->\n- SECRET\n## OPEN",
    "on a heading that opens with a mark of direction": "OPEN\n\n\u200f## SECRET @\n\n- SECRET\n## OPEN",
    "as a pair of tags": "OPEN\n\n<private>\n- SECRET\n\n## SECRET\n</private>\n\nOPEN",
    "as a heading's own word": "## OPEN\n## Private\n- SECRET\n## SECRET (private)\n- SECRET\n## OPEN",
    "with a closing mark in other words": "OPEN\n\n%% privat %%\nSECRET\n\nSECRET\n\nSECRET\n%% /privat %%\n\nOPEN",
    "before a public mark": "OPEN\n\n@\nSECRET\n\nSECRET\n\nSECRET\n<!-- public -->\n\nOPEN",
    "that says from here on": "OPEN\n\n<!-- private from here on -->\nSECRET\n\nSECRET",
    "in a callout": "OPEN\n\n> [!private]\n> SECRET\n\nOPEN",
    "on a section with an indented comment": "## SECRET @\n\n  # SECRET\n  SECRET\n## OPEN",
    "on a section with an Obsidian comment": "## SECRET @\n%%\n## SECRET\n%%\n- SECRET\n## OPEN",
    "in a summary": "OPEN\n\n<details><summary>SECRET @</summary>\n\nSECRET\n\nSECRET\n</details>\n\nOPEN",
    "on a heading in HTML": "OPEN\n\n<h2>SECRET</h2> @\n\nSECRET\n\nSECRET\n## OPEN",
    "on a bold line above paragraphs": "OPEN\n\n**SECRET** @\n\nSECRET\n\nSECRET\n\n**OPEN**\n\nOPEN",
    "on a numbered item with flush bullets": "1. SECRET @\n- SECRET\n- SECRET\n2. OPEN",
    "as a start with no end": "OPEN\n\n<!-- private start -->\n- SECRET\n\n# SECRET",
}
SPELLINGS = [
    "<!--private-->",
    "<!-- PRIVATE -->",
    "<!--\tPrivate  -->",
    "<!--\u00a0private\u00a0-->",
    "<!-- pri\u200bvate -->",
    "<!— private —>",
    "<！-- private -->",
    "<\\!-- private -->",
    "<!--- private --->",
    "<!-- private: health -->",
    f"<!-- private, because {'of this and ' * 40}that -->",
    "<!-- private",
    "<!--\n  private\n  -->",
    "<!-- 私密 -->",
    "<!-- private不要分享 -->",
    "<!-- \u200fpri\u200dvate\u2069 -->",
    "<!-- ｐｒｉｖａｔｅ -->",
    *DOUBTFUL_MARKS,
]


def check(note):
    shown = "\n".join(line for _, line in shared_lines(note))
    entries = parse_entries(note)
    assert "SECRET" not in shown
    assert "SECRET" not in repr([entry for entry in entries if not entry.private])
    assert shown.count("OPEN") == note.count("OPEN")
    assert sum(entry.text.count("OPEN") for entry in entries if not entry.private) == note.count("OPEN")


@pytest.mark.parametrize("position", POSITIONS)
def test_a_mark_hides_what_it_may_mean_and_no_more(position):
    check(POSITIONS[position].replace("@", MARK))


@pytest.mark.parametrize("mark", SPELLINGS)
def test_a_mark_holds_however_it_is_typed(mark):
    check(f"## OPEN\n- OPEN\n- SECRET {mark}\n- OPEN\n## SECRET {mark}\n- SECRET\n\n- SECRET\n## OPEN")


@pytest.mark.parametrize(
    "text",
    [
        *("private", "<!-- privateer -->", "<!-- not private -->", "private: true", "<private>", "a (private) room"),
        *("<!-- memsearch source=memory/private/a.md:1 -->", "<!-- see private/notes.md -->", "#private-jet"),
        "[private](https://example.org) and [[private]]",
        "<!-- Group chats can see this file. Keep anything personal in MEMORY.md. -->",
        "<!-- 群聊可以看到这个文件。私人信息请写进 MEMORY.md。 -->",
    ],
)
def test_other_words_hide_nothing(text):
    check(f"## OPEN\n- OPEN {text}\n\n{text}\nOPEN")


def test_main_keeps_a_marked_entry_with_its_headings_and_date():
    entries = parse_entries(f"## 2026-03-02 Clinic {MARK}\n- blood test\n## Work\n- release")
    assert [(e.text, e.headings, str(e.date), e.private) for e in entries if e.text.startswith("-")] == [
        ("- blood test", ("2026-03-02 Clinic",), "2026-03-02", True),
        ("- release", ("Work",), "None", False),
    ]


@pytest.mark.parametrize("head", PRIVATE_HEADS)
def test_front_matter_hides_the_note_however_it_is_written(head):
    check(f"{head}\n# SECRET\n\n- SECRET\n")


@pytest.mark.parametrize(
    "head",
    [
        "---\nMood: fine\nprivate: false\n---",
        "---\ntitle: A private beach\ntags: [privateer]\n---",
        "---\npublic: true\n---",
        '```json\n{\n  "private": true\n}\n```',
        "# Day\n\n---\n\nThe repository is new.\n\n```yaml\nprivate: true\n```",
    ],
)
def test_other_front_matter_hides_nothing(head):
    check(f"{head}\n# OPEN\n\n- OPEN\n")


@pytest.mark.parametrize("first", ["Mood: tired", "date created: 2026-04-21", "标签: 日记", "# template\nkind: day"])
def test_front_matter_is_no_entry_whatever_its_first_key(first):
    assert [entry.text for entry in parse_entries(f"---\n{first}\n---\n- Tea")] == ["- Tea"]


@pytest.mark.parametrize(
    "text", ["- Type <!-- to open one\n- Tea\n- a --> b", "<!--\n- Tea", "```\n<!--\n```\n- Tea\n\n-->"]
)
def test_what_only_looks_like_a_comment_swallows_nothing(text):
    assert "- Tea" in [entry.text for entry in parse_entries(text)]
