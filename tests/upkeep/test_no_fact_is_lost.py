"""Facts about many subjects, in several languages, go through every writer in random order. All are true."""

import random
import re
from datetime import date, timedelta
from typing import NamedTuple

import pytest

from agent_memsearch.api import Memory
from support import write

# A subject has one value for each of `single`, which others may share, and any number for each of `several`.
LANGUAGES = {
    "en": {
        "subjects": ["Odile", "Bram", "Ysolde", "Kenji"],
        "sentence": "{} {}",
        "single": {
            "has a birthday on {} May": [3, 7, 21],
            "lives in {}": ["Ghent", "Porto"],
            "pays a rent of {}": [700, 950],
        },
        "several": {
            "is allergic to {}": ["walnuts", "mussels", "wasps"],
            "prefers {} on long flights": ["aisle seats", "audio books"],
            "decided to learn {}, because of the new job": ["Danish", "Polish"],
        },
    },
    "projects": {
        "subjects": ["Project Larch", "Project Rowan", "Project Yew"],
        "sentence": "For {}, {}",
        "single": {
            "we decided to use {} for storage": ["Postgres", "MongoDB", "SQLite"],
            "the database port is {}": [5432, 5433],
            "the budget is now {} euros": [4000, 9000],
        },
        "several": {"we decided to translate the shop into {}": ["Czech", "Greek"]},
    },
    "zh": {
        "subjects": ["小岚", "老邱", "阿澈"],
        "sentence": "{}{}",
        "single": {"的生日是5月{}日": [3, 7], "住在{}": ["苏州", "厦门"]},
        "several": {"对{}过敏": ["核桃", "芒果"], "喜欢喝{}": ["绿茶", "豆浆"]},
    },
    "de": {
        "subjects": ["Gesine", "Torben"],
        "sentence": "{} {}",
        "single": {"wohnt in {}": ["Kiel", "Ulm"], "isst {}Fleisch": ["", "kein "]},
        "several": {"spricht {}": ["Dänisch", "Polnisch"]},
    },
    "fr": {
        "subjects": ["Maëlle", "Corentin"],
        "sentence": "{} {}",
        "single": {"{} de poisson": ["mange beaucoup", "ne mange pas"]},
        "several": {"est allergique aux {}": ["noix", "moules"]},
    },
    "ja": {
        "subjects": ["さくら", "ひろと"],
        "sentence": "{}は{}",
        "single": {"辛いものを{}": ["食べる", "食べない"]},
        "several": {"{}が好きだ": ["ねこ", "うどん"]},
    },
}
FIRST_DAY = date(2026, 3, 1)


class Fact(NamedTuple):
    subject: str
    text: str
    sentence: str


def facts_of(dice):
    for language in LANGUAGES.values():
        for subject in language["subjects"]:
            texts = [form.format(dice.choice(values)) for form, values in language["single"].items()]
            texts += [form.format(value) for form, values in language["several"].items() for value in values]
            yield from (Fact(subject, text, language["sentence"].format(subject, text)) for text in texts)


def standing(paths, facts):
    """The facts that stand in these files, on a line that names their subject or under a heading that does."""
    found = set()
    for path in paths:
        headings = {}
        for line in path.read_text(encoding="utf-8").splitlines():
            if heading := re.match("#+", line):
                headings = {level: title for level, title in headings.items() if level < heading.end()}
                headings[heading.end()] = line
            else:
                above = " ".join(headings.values())
                named = {fact.subject for fact in facts if fact.subject in above + line}
                assert len(named) <= 1 or "Summary" in line or "摘要" in line, (path.name, above, line)
                found |= {fact for fact in facts if fact.subject in named and fact.text.lower() in line.lower()}
    return found


def chat(facts):
    return [{"role": "user", "text": fact.sentence} for fact in facts]


class Writers:
    """Each takes a few facts, and returns its report and those of them that must be in the notes afterwards."""

    def __init__(self, root):
        self.root = root
        self.day = FIRST_DAY

    @property
    def memory(self):
        return Memory(self.root, today=self.day)

    def under_a_heading(self, facts):
        return self.memory.remember(facts[0].text, session="main", category=facts[0].subject), facts[:1]

    def as_a_sentence(self, facts):
        return self.memory.remember(facts[0].sentence, session="main"), facts[:1]

    def in_the_profile(self, facts):
        return self.memory.remember(facts[0].sentence, session="main", to="user"), facts[:1]

    def in_the_days_note(self, facts):
        return self.memory.remember(facts[0].sentence, session="main", to="daily"), facts[:1]

    def log(self, facts):
        return self.memory.log(details=facts[0].sentence, session="main"), facts[:1]

    def capture(self, facts):
        return self.memory.capture(messages=chat(facts)), []

    def flush(self, facts):
        return self.memory.flush(
            messages=[{"role": "user", "text": fact.sentence} for fact in facts], session="main"
        ), []

    def by_hand_and_consolidate(self, facts):
        self.day += timedelta(1)
        write(self.root, {f"memory/{self.day}.md": "".join(f"## {f.subject}\n- {f.text}\n\n" for f in facts)})
        self.day += timedelta(1)
        return self.memory.consolidate(), facts

    def compress(self, _):
        self.day += timedelta(8)
        return self.memory.compress(), []

    def dedup(self, _):
        return self.memory.dedup(session="main", remove=True), []


@pytest.mark.parametrize("seed", range(4))
def test_every_fact_stays_under_its_subject(root, seed):
    dice = random.Random(seed)
    facts, writers = list(facts_of(dice)), Writers(root)
    first = dice.sample(facts, len(facts) // 3)
    by_subject = {subject: [f.text for f in first if f.subject == subject] for subject, _, _ in first}
    sections = (f"## {subject}\n" + "".join(f"- {text}\n" for text in texts) for subject, texts in by_subject.items())
    write(root, {"MEMORY.md": "# Memory\n\n" + "\n".join(sections)})
    anywhere, kept = set(first), set(first)
    names = [name for name in vars(Writers) if not name.startswith("_") and name != "memory"] * 3
    for name in dice.sample(names, len(names)):
        given = dice.sample(facts, 8)
        report, promised = getattr(writers, name)(given)
        known = {skipped.text for skipped in report.skipped if skipped.reason == "already known"}
        assert [fact for fact in given if fact.sentence in known and fact not in anywhere] == [], name
        now = standing(root.rglob("*.md"), facts)
        assert anywhere | set(promised) <= now, name
        now_kept = standing(root.glob("*.md"), facts)
        assert kept | set(promised if name in ("under_a_heading", "as_a_sentence") else ()) <= now_kept, name
        anywhere, kept = now, now_kept
    assert len(kept) > len(first)
