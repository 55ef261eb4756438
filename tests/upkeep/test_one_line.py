"""What the owner does to one line: sharing it, settling its mark, correcting it and forgetting it."""

import random

import pytest
from distilling_support import NOTE, bullets, memory, text_of

from agent_memsearch.api import InputError
from support import write

SECRET = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("marked", "line", "shared"),
    [
        ("- Rent 👩‍👧 <!-- private -->\r\n- Tax <!-- private -->\r\n", 1, "- Rent 👩‍👧\r\n- Tax <!-- private -->\r\n"),
        ("- Rent #private\n", 1, "- Rent\n"),
        ("- 房租 <!-- 私密 -->\n", 1, "- 房租\n"),
        ("# Day\n## Money (private)\n- Rent\n", 3, "# Day\n## Money\n- Rent\n"),
        ("# Day\n## Money <!-- private -->\n- Rent <!-- private -->\n", 3, "# Day\n## Money\n- Rent\n"),
        ("- Tea\n\n<!-- private:start -->\n- Rent\n<!-- private:end -->\n", 4, "- Tea\n\n- Rent\n"),
        ("---\ntitle: Day\npublic: false\n---\n- Rent\n", 5, "---\ntitle: Day\n---\n- Rent\n"),
    ],
)
def test_sharing_takes_out_just_the_marks_that_hide_the_line(root, marked, line, shared):
    write(root, {NOTE: marked})
    memory(root).share(f"{NOTE}:{line}")
    assert (root / NOTE).read_bytes() == shared.encode()
    memory(root).undo(session="main")
    assert (root / NOTE).read_bytes() == marked.encode()


@pytest.mark.parametrize(
    ("path", "text", "why"),
    [
        ("MEMORY.md", "# Memory\n- Rent <!-- private -->\n", "Long-term memory is never shown"),
        (NOTE, "## Private\n- Rent\n", "reword that by hand"),
        (NOTE, "# Day\n- Rent\n", "no mark hides"),
    ],
)
def test_what_no_mark_of_its_own_hides_is_not_shared(root, path, text, why):
    with pytest.raises(InputError, match=why):
        memory(write(root, {path: text})).share(f"{path}:2")
    assert text_of(root, path) == text


def test_sharing_names_every_other_line_that_it_shows(root):
    pieces = ["- w{}", "- w{} <!-- private -->", "  - w{}", "## w{}", "## w{} <!-- private -->", "", "w{} #private"]
    pieces += ["<!-- private -->", "<!-- private:start -->", "<!-- private:end -->"]
    for seed in range(150):
        chance = random.Random(seed)
        write(root, {NOTE: "".join(chance.choice(pieces).format(f"{line}x") + "\n" for line in range(9))})

        def hidden():
            return [each for each in memory(root).note(NOTE).passages if each.private and "w" in each.text]

        if before := hidden():
            chosen = chance.choice(before)
            told = " ".join(
                [chosen.text, *(each.text for each in memory(root).share(f"{NOTE}:{chosen.start_line}").reached)]
            )
            still = " ".join(each.text for each in hidden())
            words = [word for each in before for word in each.text.split() if word.startswith("w")]
            assert [word for word in words if (word in told) == (word in still)] == [], seed


@pytest.mark.parametrize(
    ("doubtful", "plain"),
    [
        ("- Rent %% private %%\n", "- Rent <!-- private -->\n"),
        ("## Money (private)\n- Rent\n", "## Money (private) <!-- private -->\n- Rent\n"),
        ("---\npublic: false\n---\n- Rent\n", "---\nprivate: true\npublic: false\n---\n- Rent\n"),
    ],
)
def test_making_a_doubtful_line_private_leaves_no_doubt(root, doubtful, plain):
    [doubt] = memory(write(root, {NOTE: doubtful})).doubts()
    memory(root).make_private(doubt.place)
    assert text_of(root, NOTE) == plain and memory(root).doubts() == []


@pytest.mark.parametrize("line", ["- {}", "{}", "## {}", "| a |\n|---|\n| {} |"])
def test_a_correction_keeps_the_comments_of_any_kind_of_line(root, line):
    text = line.format("Rent is 900 <!-- see the lease --> a month") + "\n"
    memory(write(root, {"MEMORY.md": text})).correct(f"MEMORY.md:{text.count(chr(10))}", "Rent is 950")
    assert "Rent is 950" in text_of(root) and text_of(root).count("<!-- see the lease -->") == 1


def test_words_copied_from_a_result_forget_a_line_with_a_secret(root):
    write(root, {NOTE: bullets(f"CI uses {SECRET}", "CI uses Linux")})
    memory(root).forget("CI uses [REDACTED]", session="main")
    assert text_of(root, NOTE) == bullets("CI uses Linux")
