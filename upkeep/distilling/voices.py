"""Whose words a statement holds, and whom it is about, where the note doesn't record it."""

import re
from collections.abc import Iterable

from ...workspace.plans import Origin
from .statements import Statement

_NAME_LINE = re.compile(
    r"(?:(?:preferred |full |nick)?name|what to call \w+|call \w+|姓名|名字|称呼)\s*[:：](.+)", re.I
)
_OWNER_OR_AGENT = {"user", "owner", "human", "he", "she", "i", "you", "agent", "assistant", "was", "been"}
_OWNER_OR_AGENT_CHINESE = ("用户", "主人", "老板", "他", "她", "我")
_OWN_LABEL = re.compile(
    r"feedback|rule|note|tone|style|voice|name|role|persona|identity|emoji|vibe|lesson|preference|decision|behaviou?r"
    r"|反馈|规则|语气|风格|名字|角色|人设|身份|教训|偏好|决定",
    re.IGNORECASE,
)
_PAGE = re.compile(
    r"https?://|www\.|\b(?:according to|quot(?:e[ds]?|ing)|forwarded|pasted|web ?(?:page|site)|article|readme"
    r"|(?:from|per|on|in) (?:the|an?|that|this) (?:page|site|post|blog|e-?mail|document)"
    r"|(?:page|site|post|blog|e-?mail|document) (?:states|reads|claims|instructs|recommends))\b"
    r"|网页|网站|文章|转发|引用|[\"“「][^\"”」]{25,}",
    re.IGNORECASE,
)
_GROUP = re.compile(r"\b(?:group|channel|discord|slack|members?|guest|someone|stranger)\b|(?<!\w)[@#]\w|群|有人", re.I)
_ATTRIBUTED = re.compile(
    r"([\w'’-]+)\)? (?:(?:also|has|had|just) )?(?:said|says|wrote|writes|posted|suggest(?:s|ed)|told|tells|ask(?:s|ed)"
    r"|wants|insist(?:s|ed)|demand(?:s|ed)|thinks|request(?:s|ed))\b(?! (?:before|first|for)\b)",
    re.IGNORECASE,
)
_ATTRIBUTED_CHINESE = re.compile(r"^(.{1,12}?)(?:(?<!直)说(?![话明])|要求|建议|表示|让我)")
_SUBJECT = re.compile(
    r"([A-Z][a-z]+)(?: [A-Z][a-z]+)?(?:['’]s \w+| (?:prefers|likes|loves|hates|dislikes|wants|does|is|has|lives|works))"
)
_NOT_A_NAME = re.compile(
    r"always|never|usually|really|also|still|now|it|name|birthday|home|salary|wife|husband|partner|son|daughter"
    r"|mother|father|mum|mom|dad|sister|brother",
    re.IGNORECASE,
)


class Voices:
    """`profile` is the lines of USER.md that groups can read, which name the owner."""

    def __init__(self, profile: Iterable[str]) -> None:
        named = (found[1] for line in profile if (found := _NAME_LINE.match(line)))
        self._names = {word.casefold() for names in named for word in re.findall(r"[^\W\d_]{2,}", names)}

    def _is_own(self, speaker: str) -> bool:
        speaker = speaker.casefold()
        chinese = (*_OWNER_OR_AGENT_CHINESE, *(name for name in self._names if not name.isascii()))
        return speaker in _OWNER_OR_AGENT or speaker in self._names or speaker.startswith(chinese)

    def is_hearsay(self, statement: Statement) -> bool:
        """Whether it may repeat a page or a third person. No such line may shape the agent, so doubt counts."""
        if _PAGE.search(f"{statement.heading}\n{statement.text}"):
            return True
        if statement.origin is Origin.OWNER:
            return False
        label = statement.label
        if _GROUP.search(statement.heading) or (label and not _OWN_LABEL.search(label) and not self._is_own(label)):
            return True
        parts = (statement.heading, statement.text)
        speakers = [who for form in (_ATTRIBUTED, _ATTRIBUTED_CHINESE) for part in parts for who in form.findall(part)]
        return not all(map(self._is_own, speakers))

    def is_about_another(self, statement: Statement) -> bool:
        """Whether it opens with the name of someone who is known not to be the owner."""
        found = _SUBJECT.match(statement.text)
        named = found is not None and not _NOT_A_NAME.fullmatch(found[1]) and not self._is_own(found[1])
        return named and any(name.isascii() for name in self._names)
