"""Whether a new line changes what an old one says. Writers and search go by this one rule, which needs no model.

A line is replaced only on evidence: the new one announces the change, and nothing else that the old one says is
lost. Anything less leaves both standing.
"""

import re
from collections import Counter
from enum import IntEnum
from functools import lru_cache
from itertools import product, takewhile

from rapidfuzz.distance import Indel

from .alignment import Alignment
from .keywords import content_terms
from .lexicon import pattern, patterns_under, words
from .recognition import language_of
from .records import Act, Record, Standing, State, Voice
from .sentences import Unit, split, without_reason
from .statement import LONGEST, Parsed, statement
from .subjects import Subjects, heads, side_by_side, stands_alone
from .terms import CONTENT, Role, Term
from .words import joined, wording

_ALIKE_UNREAD = 0.7
_ARROW = re.compile(r"([^\s:：]{1,40}?) ?(?:→|->)")


class Change(IntEnum):
    """`FOLLOWS_UP` announces news on the old line's matter, which is enough to be read first but not to doubt it."""

    NONE = 0
    FOLLOWS_UP = 1
    MAY_DISAGREE = 2
    REPLACES = 3


@lru_cache(maxsize=4096)
def announces(text: str) -> bool:
    return bool(pattern("change").search(text) or pattern("ceased").search(text))


def _points_away(old: str, new: str) -> bool:
    """Whether an arrow leads away from what the old line says, as in "80 → 81". Most arrows only mean "and then"."""
    return any(content_terms(left) & content_terms(old) for left in _ARROW.findall(new))


@lru_cache(maxsize=4096)
def _claim(text: str) -> Parsed:
    """What the text says, without the words that announce it."""
    text = pattern("rather_than").sub(" over ", pattern("ceased").sub(" not ", text))
    return statement(" ".join(pattern("change").sub(" ", text).split()))


def _stretches(side: Parsed, missing: list[Term]) -> list[range]:
    """Where the missing terms stand among the side's terms: a range for each run that no other content breaks."""
    keys, found, open_ended = {term.key for term in missing}, [], False
    for place, term in enumerate(side.terms):
        if term.role in CONTENT and term.key in keys:
            found.append(range(found.pop().start if open_ended else place, place + 1))
            open_ended = True
        elif term.role in CONTENT and term.role is not Role.VALUE and term.word not in words("light"):
            open_ended = False
    return found


def _before(side: Parsed, slot: range) -> str:
    return joined([term.word for term in side.terms[: slot.start] if term.role is not Role.PAUSE]) + " "


def _in_subject(side: Parsed, slot: range) -> bool:
    """Whether the slot says which thing is meant, as the 12 of "Room 12 is free" does, and not what holds of it."""
    earlier, later = side.terms[: slot.start], side.terms[slot.stop :]
    clause = takewhile(lambda term: term.text == ":" or term.role is not Role.PAUSE, later)
    if any(term.word in words("verb") for term in earlier):
        return False
    return any(term.ends_subject for term in clause) or not any(term.role in CONTENT for term in earlier)


class _Difference:
    """Two claims, and the terms by which they differ."""

    def __init__(self, old: str, new: str) -> None:
        self.emphatic = announces(pattern("weak_change").sub(" ", new)) or _points_away(old, new)
        self.announced = self.emphatic or announces(new)
        new = _ARROW.sub(r" from \1 to ", new) if _points_away(old, new) else new
        if home := pattern("resides").search(old):
            new = pattern("relocates").sub(home[0], new)
        self.old, self.new = _claim(old), _claim(new)
        self.pair = pair = Alignment(self.old, self.new)
        self.added, self.dropped = (
            [term for term in side if term.word not in words("light") or term in pair.opposites]
            for side in (pair.added, pair.dropped)
        )
        self.gained, self.lost = _stretches(self.new, self.added), _stretches(self.old, self.dropped)
        self.shared = len({term.key for term in self.old.content}) - len(pair.dropped)

    def replaces(self) -> bool:
        pair = self.pair
        if (
            not (self.announced and self.shared)
            or pair.translated
            or any(map(pair.gains, ("additive", "hedge", "qualifier")))
        ):
            return False
        if self.old.words & words("personal") != self.new.words & words("personal") and all(
            side.words & words("personal") for side in (self.old, self.new)
        ):
            return False
        if pair.negated:
            return not self.added and not self.dropped and len(self.old.clauses) == 1
        if len(self.gained) != 1:
            return False
        if not self.dropped:
            return self._names_what_it_replaces()
        if len(self.lost) != 1 or _in_subject(self.old, self.lost[0]) or _in_subject(self.new, self.gained[0]):
            return False
        if all(map(self._shape, (*self.added, *self.dropped))) and self._gives_another_value():
            return True
        return self._turns_round() or self._gives_another_name()

    def _shape(self, term: Term) -> str:
        """The kind of value that the term is, if it is one. "Afternoon" and "hours" count."""
        group = self.pair.opposites.get(term, "")
        return term.shape if term.role is Role.VALUE else group * (group in ("daytime", "period"))

    def _names_what_it_replaces(self) -> bool:
        """As "switched from A to B" and "B instead of A" do."""
        newly = [word for word, term in self.new.objects if term.key in self.old.keys - self.old.former]
        ruled_out = self.emphatic and not words("former").isdisjoint(newly)
        return ruled_out and not _in_subject(self.new, self.gained[0])

    def _gives_another_value(self) -> bool:
        (slot,) = self.lost
        shapes = Counter(map(self._shape, self.dropped))
        before = _before(self.old, slot)
        return shapes <= Counter(map(self._shape, self.added)) and not pattern("several.values").search(before)

    def _turns_round(self) -> bool:
        """Whether one word has given way to its opposite."""
        swapped = len(self.added) == len(self.dropped) == 1
        return swapped and self.added[0] in self.pair.opposites and not self.pair.other_thing

    def _swaps_names(self) -> bool:
        return all(term.role is Role.NAME or term.text[0].isupper() for term in (*self.added, *self.dropped))

    def _gives_another_name(self) -> bool:
        lost = self.old.terms[self.lost[0].start : self.lost[0].stop]
        names = self._swaps_names()
        one_word = len(self.added) == len(self.dropped) == 1 and self.added[0].role is self.dropped[0].role
        if not (names or one_word) or any(term.role in (Role.FILLER, Role.PAUSE, Role.RELATION) for term in lost):
            return False
        kinds = ["single.name"] * names + ["single.usually"]
        before = _before(self.old, self.lost[0]), _before(self.new, self.gained[0])
        # The attribute stands right before the name, so that "The editor is slow" isn't taken to name one.
        return any(all(_closes(pattern(kind), text) for text in before) for kind in kinds) and (
            names or not _is_described(self.old, self.lost[0])
        )

    def _renews_the_subject(self) -> bool:
        """As "My address changed to ..." does for "My address is ...", whatever the two go on to say."""
        keys, opening = [term.key for term in self.old.subject], self.new.content
        same = bool(keys) and self.old.has_verb and [term.key for term in opening[: len(keys)]] == keys
        named = len(keys) == 1 and self.old.subject[0].text.istitle()  # A person has news of many kinds.
        return self.emphatic and same and not named and bool(self.dropped) and len(self.old.content) <= len(keys) + 3

    def may_disagree(self) -> bool:
        pair = self.pair
        matter = [term for term in self.old.content if term.role is not Role.VALUE and term not in pair.dropped]
        if self._renews_the_subject():
            return True
        if self.shared < min(2, len(self.old.content) - 1) or not matter or pair.gains("additive"):
            return False
        sides = ((self.old, self.lost), (self.new, self.gained))
        other_subject = [any(_in_subject(side, slot) for slot in slots) for side, slots in sides]
        if other_subject[1] and (other_subject[0] or not self.announced):
            return pair.holds_role and len(self.added) <= 2 and ":" not in self.old.text
        if pair.other_thing:
            return False
        added, dropped = (
            [term for term in side if term.role is not Role.VALUE and term not in pair.opposites]
            for side in (self.added, self.dropped)
        )
        contrary = pair.negated or pair.opposites or pair.traded_places or pair.replaces_value
        if pair.replaces_value and not self.announced and pattern("several.values").search(self.old.text):
            return False
        # What only one of them says must not be most of it.
        if contrary and not (added and dropped) and len(added) + len(dropped) <= 2 * self.shared:
            return True
        swapped = len(self.gained) == len(self.lost) == 1 and max(len(added), len(dropped)) <= 2
        swapped &= bool(added) == bool(dropped)
        several = not (self.emphatic or pair.negated) and pattern("several.things").search(self.old.text)
        if self.announced and not several:
            return swapped or self.shared >= 0.7 * len(self.old.content)
        if not swapped or other_subject[0] or several:
            return False
        # Another plain word is mostly another matter: "The parcel is late", "The parcel is insured".
        before = _before(self.old, self.lost[0])
        attribute = any(_closes(pattern(kind), before) for kind in ("single.name", "single.usually", "single.choice"))
        return before == _before(self.new, self.gained[0]) and (attribute or self._swaps_names())

    def is_opposite(self) -> bool:
        pair = self.pair
        contrary = pair.negated or pair.opposites or pair.traded_places
        return bool(contrary) and set(self.added + self.dropped) <= pair.opposites.keys()

    def follows_up(self) -> bool:
        matter = [term for term in self.old.content if term.role is not Role.VALUE]
        return self.announced and self.shared >= max(min(2, len(matter)), 1, 0.4 * len(matter))


def _closes(attribute: re.Pattern[str], before: str) -> bool:
    """Whether nothing of content follows the attribute."""
    ends = [found.end() for found in attribute.finditer(before)]
    return bool(ends) and all(term.word in words("light") for term in statement(before[ends[-1] :]).content)


def _is_described(side: Parsed, slot: range) -> bool:
    """Whether a plain word follows "is", where it may be an adjective."""
    return slot.start > 0 and side.terms[slot.start - 1].word in words("copula")


def _in_unread_language(old: str, new: str) -> Change:
    """Lines that open alike and differ little may be a statement and its denial."""
    first, second = wording(old), wording(new)
    alike = first[:2] == second[:2] and Indel.normalized_similarity(first, second) >= _ALIKE_UNREAD
    return Change.MAY_DISAGREE if alike else Change.NONE


def _claims(text: str) -> list[str]:
    """The text's claims without their reasons. Questions and exclamations claim nothing."""
    return [without_reason(claim) for claim in split(text, Unit.CLAIM) if not claim.endswith(("?", "？", "!", "！"))]


def _overlap(old: str, new: str) -> bool:
    """A quick look at whether they can be on one matter, which spares most pairs their alignment."""
    known, said = content_terms(old), content_terms(new)
    return 4 * len(known & said) >= max(min(len(known), len(said)), 1) or bool(pattern("resides").search(old))


def _between_texts(old: str, new: str) -> Change:
    if max(len(old), len(new)) > LONGEST or not _overlap(old, new) or wording(old) == wording(new):
        return Change.NONE
    if _ARROW.search(old) and _ARROW.search(new):  # Two reports of progress, or two chains of steps.
        return Change.NONE
    # A reason, or a further sentence, takes nothing from the change that comes before it.
    claims = dict.fromkeys([new, without_reason(split(new, Unit.CLAIM)[0])] if new.strip() else [])
    if language_of(old, new) is None:
        # A terse line shows no language, but a word of ours that names a change or an attribute is as good.
        ours = announces(new) or _points_away(old, new) or any(kind.search(new) for kind in patterns_under("single"))
        if not ours or not all(char.isascii() for char in old + new if char.isalpha()):
            return _in_unread_language(old, new)
    if any(_Difference(old, claim).replaces() for claim in claims):
        return Change.REPLACES
    parts = [_Difference(*texts) for texts in product(_claims(old), _claims(new)) if _overlap(*texts)]
    if any(part.may_disagree() for part in parts):
        return Change.MAY_DISAGREE
    return Change.FOLLOWS_UP if any(part.follows_up() for part in parts) else Change.NONE


def _names_another(old: str, new: str, subjects: Subjects) -> bool:
    """Whether the line with the wider setting has a subject of its own: "The beta port is ..." beside one on alpha."""
    if max(len(old), len(new)) > LONGEST:
        return False
    pair = Alignment(_claim(old), _claim(new))
    wider, own = (pair.new, pair.added) if subjects is Subjects.OLD_IS_NARROWER else (pair.old, pair.dropped)
    return wider.has_verb and any(term in own for term in wider.subject)


def contradicts(old: str, new: str) -> bool:
    """Whether the same words say the opposite: by a negation, an opposite, or things that have traded places."""
    return max(len(old), len(new)) <= LONGEST and _Difference(old, new).is_opposite()


def may_overrule(old: Record, new: Record) -> bool:
    """Raw text never overrules a note, and nobody else's words those of the owner or the agent."""
    raw = new.standing is Standing.RAW and old.standing is not Standing.RAW
    return not raw and not (new.second_hand and not old.second_hand)


@lru_cache(maxsize=4096)
def change_between(old: Record, new: Record) -> Change:
    """What the later line `new` does to `old`."""
    if {old.state, new.state} != {State.LIVE} or Act.QUESTION in (old.act, new.act) or not may_overrule(old, new):
        return Change.NONE
    if old.step and new.step and not announces(new.text):  # One step of a list doesn't undo another.
        return Change.NONE
    subjects, old_text, new_text = side_by_side(old, new)
    if subjects is Subjects.DIFFERENT:
        return Change.NONE
    if subjects is not Subjects.SAME and not (stands_alone(old.text) or stands_alone(new.text) or announces(new.text)):
        return Change.NONE
    change = _between_texts(old_text, new_text)
    if change is Change.NONE or heads(old, new) or heads(new, old):  # Nor does a line undo its own title.
        return Change.NONE
    if subjects is not Subjects.SAME and _names_another(old_text, new_text, subjects):
        return Change.NONE
    if old.act is Act.EVENT:  # What happened stays true, and one payment of 60 doesn't undo another of 70.
        if new.act is not Act.EVENT or contradicts(old_text, new_text):
            return min(change, Change.MAY_DISAGREE)
        return min(change, Change.FOLLOWS_UP if announces(new.text) else Change.NONE)
    happened = new.act is Act.EVENT and not announces(new.text)
    nameless = not old.subject and any(pattern("pronoun").match(line.text) for line in (old, new))
    unsure = subjects is not Subjects.SAME or new.act is Act.PLAN or happened or nameless
    overruled_by_agent = old.voice is Voice.OWNER and new.voice is Voice.AGENT
    return min(change, Change.MAY_DISAGREE) if unsure or overruled_by_agent else change
