"""What rules out that a new line only repeats an old one: its setting, or its wording."""

from itertools import pairwise

from .alignment import Alignment
from .changes import announces, may_overrule
from .days import names_only_weekdays
from .lexicon import words
from .records import Act, Record, Standing, State
from .subjects import Subjects, is_among, stands_alone
from .terms import Role


def _is_another_occasion(old: Record, new: Record) -> bool:
    """Repeats on other days, at other times or as steps of a list are records. What lasts is said once."""
    other_days = old.days and not set(new.days) <= set(old.days)
    if other_days and (new.act in (Act.PLAN, Act.EVENT) or not names_only_weekdays(new.text)):
        return True
    if old.step != new.step and old.step and new.step:
        return True
    other_day = bool(old.written and new.written) and old.written != new.written
    if old.standing is Standing.KEPT:
        other_time = new.standing is Standing.KEPT and bool(old.clock and new.clock) and old.clock != new.clock
        return other_time or (other_day and new.act is Act.EVENT)
    return not new.lasts and (other_day or (bool(old.clock and new.clock) and old.clock != new.clock))


def may_repeat(old: Record, new: Record, subjects: Subjects) -> bool:
    """Whether the two stand so that the new line, if it has no more to say, is known."""
    # "The port is 80" says less than the same under "Staging", but "Allergic to nuts" is about someone else there.
    narrower = subjects is Subjects.OLD_IS_NARROWER and stands_alone(old.text) and stands_alone(new.text)
    if not (subjects is Subjects.SAME or narrower) or _is_another_occasion(old, new):
        return False
    if new.subject != old.subject and is_among(new.text, old.subject):  # A title is no repeat of a line under it.
        return False
    alive = old.state is State.LIVE or old.state is new.state
    asked = old.act is Act.QUESTION and new.act is not Act.QUESTION
    return alive and not asked and may_overrule(new, old)


def _clauses_kept(pair: Alignment) -> list[list[bool]]:
    """For each clause of the old line that the new one draws on, which of its terms the new one has."""
    dropped = {term.key for term in pair.dropped}
    kept = (
        [term.key not in dropped for term in clause if term.word not in words("light")] for clause in pair.old.clauses
    )
    return [clause for clause in kept if any(clause)]


def only_leaves_off(pair: Alignment) -> bool:
    """Whether the new line has no word of its own, and lacks only whole clauses or the end of one: a sure repeat."""
    kept = _clauses_kept(pair)
    return not pair.added and all(map(all, kept[:-1])) and all(each == sorted(each, reverse=True) for each in kept)


def _is_about_something_else(pair: Alignment) -> bool:
    """Whether words of the old line are there, but say something else without those that stood among them.

    "Anna's son is ill" holds every word of "Anna is ill", and "Anna is ill, Ben is away" of "Anna is away".
    """
    old, new = pair.old, pair.new
    whose = (term for term in old.subject if term in pair.dropped and not pair.translated)
    if any(term.role is Role.NAME or term.is_thing for term in whose) or (
        pair.dropped and not pair.added and len(new.content) < 2
    ):
        return True
    # Without its opening, "Anna: allergic to nuts" is about whoever reads it.
    beheaded = any(term in pair.dropped for term in old.content[:1]) and not pair.added
    nameless = old.has_verb and old.subject and set(old.subject) <= set(pair.dropped)
    if (beheaded or (nameless and set(new.subject).isdisjoint(pair.added))) and not stands_alone(new.text):
        return True
    if only_leaves_off(pair):
        return False
    drawn_on = _clauses_kept(pair)
    pieced_together = sum(not all(clause) for clause in drawn_on) > len(new.clauses) and not pair.added
    # A word of its own is easily taken for one of the many in a much longer line.
    searched = len(old.content) if pair.added else sum(map(len, drawn_on))
    return pieced_together or searched > 3 * len(new.content)


def _widens(pair: Alignment) -> bool:
    """Whether leaving words out makes it claim more: "never on Fridays" for "never on Friday evenings"."""
    dropped = {term.key for term in pair.dropped}
    if pair.added:
        return False
    denied = (keys for keys in pair.old.denials if not keys <= dropped)
    # "Peanut oil" is no peanut.
    ending = [term.key for term in pair.new.content[-1:] if term.role is not Role.VALUE or term.shape == "weekday"]
    heads = (head for first, head in pairwise(pair.old.terms) if first.key in ending and not head.chinese)
    cut = any(head.role is Role.WORD and head.key in dropped for head in heads)
    return cut or any(keys & dropped for keys in denied)


def _adds_value(pair: Alignment) -> bool:
    """The 1 of "900 for 1 month" is none, beside "900 a month"."""
    units = {term for first, term in pairwise(pair.new.content) if first.key == "1" and "period" in term.sides}
    implied = bool(units) and units.isdisjoint(pair.added) and not pair.dropped_as(Role.VALUE)
    return any(term.key != "1" or not implied for term in pair.added_as(Role.VALUE))


def says_more(pair: Alignment) -> bool:
    """Whether the wording alone shows that the new line holds something that the old one doesn't."""
    new_names = [term for term in pair.added_as(Role.NAME) if not pair.translated]
    changed = pair.negated or pair.opposites or pair.traded_places or pair.changes_tense or pair.replaces_name
    announced = (pair.announces and len(pair.added) > 1) or (pair.gains("already") and pair.added)
    added = new_names or _adds_value(pair) or pair.gains("qualifier") or pair.gains_state
    # "Waiting to be merged" holds every word of "merged", and "might move" every word of "move".
    bolder = pair.loses("hedge") or (pair.loses_state and len(pair.dropped) <= len(pair.added) + 1)
    # So does "moved from Redis to Kafka" of "uses Redis".
    revived = pair.old.former & pair.new.keys and not pair.new.keys & words("former") and announces(pair.old.text)
    revived = revived or (pair.new.former and (pair.old.former - pair.new.former) & pair.new.keys)
    further = pair.gains("additive") and pair.added
    # No model tells "plays the violin" and "plays the viola" from a rewording.
    framed = pair.only_inserts or pair.only_swaps or pair.exchanges_small_word
    return any(
        (changed, announced, added, bolder, revived, further, framed, _widens(pair))
    ) or _is_about_something_else(pair)
