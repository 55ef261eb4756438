import re
import shutil
import subprocess
import sys

import pytest

from agent_memsearch.language import lexicon
from agent_memsearch.language.recognition import language_of
from support import ROOT


@pytest.mark.parametrize("language", lexicon.languages(), ids=lambda language: language.code)
def test_every_pattern_compiles_and_matches_no_empty_text(language):
    empty = [name for name, source in language.patterns.items() if re.fullmatch(language.expanded(source), "")]
    assert set(empty) <= {"start", "end", "clause_end", "said_thing"}


def test_a_list_that_no_language_has_is_an_error():
    with pytest.raises(KeyError, match="colours"):
        lexicon.words("colours")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The ferry leaves at nine", "en"),
        ("渡轮九点开", "zh"),
        ("Die Fähre ist nicht da", "de"),
        ("Le bac ne part pas", None),
        ("フェリーは九時に出ない", None),
        ("Паром не ходит", None),
    ],
)
def test_a_language_without_a_file_is_unknown(text, code):
    assert language_of(text) == code


def test_the_manuals_file_adds_a_language(tmp_path):
    for room in ("workspace", "language"):
        shutil.copytree(ROOT / room, tmp_path / "copy_of_memsearch" / room)
    script = (
        "from copy_of_memsearch.language.changes import change_between\n"
        "from copy_of_memsearch.language.records import Record\n"
        "print(change_between(*map(Record().read, ['De huur is 900 euro', 'De huur is nu 950 euro'])).name)"
    )

    def verdict():
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip()

    assert verdict() == "MAY_DISAGREE"
    (sample,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/languages.md").read_text(), re.DOTALL)
    (tmp_path / "copy_of_memsearch/language/data/nl.toml").write_text(sample)
    assert verdict() == "REPLACES"
