from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_memsearch.language.periods import find_period

WEDNESDAY = date(2026, 3, 11)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("what broke yesterday?", "2026-03-10", "2026-03-10"),
        ("the day before yesterday", "2026-03-09", "2026-03-09"),
        ("last week", "2026-03-02", "2026-03-08"),
        ("this week", "2026-03-09", "2026-03-15"),
        ("last weekend", "2026-03-07", "2026-03-08"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("on monday", "2026-03-09", "2026-03-09"),
        ("last wednesday", "2026-03-04", "2026-03-04"),
        ("on feb 20", "2026-02-20", "2026-02-20"),
        ("on 20th of december", "2025-12-20", "2025-12-20"),
        ("on friday, march 6, 2020", "2020-03-06", "2020-03-06"),
        ("in may 2023", "2023-05-01", "2023-05-31"),
        ("in may", "2025-05-01", "2025-05-31"),
        ("late january", "2026-01-20", "2026-01-31"),
        ("in 2024", "2024-01-01", "2024-12-31"),
        ("3 days ago", "2026-03-08", "2026-03-08"),
        ("in the last 10 days", "2026-03-01", "2026-03-11"),
        ("since feb 20", "2026-02-20", "2026-03-11"),
        ("before 2026-02-01", "1900-01-01", "2026-02-01"),
        ("between jan 5 and jan 9", "2026-01-05", "2026-01-09"),
        ("上周做了什么", "2026-03-02", "2026-03-08"),
        ("上上周", "2026-02-23", "2026-03-01"),
        ("上周五的会议", "2026-03-06", "2026-03-06"),
        ("昨天", "2026-03-10", "2026-03-10"),
        ("三天前", "2026-03-08", "2026-03-08"),
        ("2月20日", "2026-02-20", "2026-02-20"),
        ("十二月二十五号", "2025-12-25", "2025-12-25"),
        ("2023年5月", "2023-05-01", "2023-05-31"),
        ("上个月", "2026-02-01", "2026-02-28"),
        ("最近7天", "2026-03-04", "2026-03-11"),
        ("tomorrow", "2026-03-12", "2026-03-12"),
        ("next week", "2026-03-16", "2026-03-22"),
        ("next friday", "2026-03-13", "2026-03-20"),
        ("what do i have on monday?", "2026-03-16", "2026-03-16"),
        ("下周一", "2026-03-16", "2026-03-16"),
        ("总结一下上周", "2026-03-02", "2026-03-08"),
        ("看一下下周", "2026-03-16", "2026-03-22"),
        ("查一下周一的记录", "2026-03-09", "2026-03-09"),
        ("gestern", "2026-03-10", "2026-03-10"),
        ("letzte woche", "2026-03-02", "2026-03-08"),
        ("am 3. mai 2025", "2025-05-03", "2025-05-03"),
    ],
)
def test_a_period_is_read_against_today(text, first, last):
    period, _ = find_period(text, WEDNESDAY)
    assert tuple(day.isoformat() for day in period) == (first, last)


@pytest.mark.parametrize(
    "text",
    [
        "we may 2x the budget",
        "every monday",
        "每周一",
        "port 2023",
        "feb 30",
        "the march on rome",
        "wat staat hier in de kast",
        "guten morgen",
        "看一下周报",
        "线上周会",
    ],
)
def test_other_words_name_no_period(text):
    assert find_period(text, WEDNESDAY) == (None, text)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("先週の会議", "2026-03-02", "2026-03-08"),
        ("что мы решили вчера", "2026-03-10", "2026-03-10"),
        ("qu'avons-nous décidé hier soir", "2026-03-10", "2026-03-10"),
        ("что случилось в январе", "2026-01-01", "2026-01-31"),
        ("qué pasó con la factura el mes pasado", "2026-02-01", "2026-02-28"),
    ],
)
def test_days_are_read_in_languages_that_have_no_word_lists(text, first, last):
    assert [day.isoformat() for day in find_period(text, WEDNESDAY)[0]] == [first, last]


WORDS = "in last may feb 31 0 2023 days ago week of 上 周 月 日 年 十 两 几 前 999 - monday since 最近".split()


@given(st.lists(st.sampled_from(WORDS), max_size=8), st.sampled_from([" ", ""]), st.dates())
def test_any_words_on_any_day_give_an_ordered_period_or_none(words, gap, today):
    text = gap.join(words)
    period, rest = find_period(text, today)
    assert len(rest) == len(text)
    assert period is None or period.first <= period.last
