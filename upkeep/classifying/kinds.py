"""What a line of a note is, and how likely it is to matter a month from now."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np

from ...embeddings.classifier import fit_classifier
from ...embeddings.encoder import Encoder

EXAMPLES = Path(__file__).parents[1] / "data" / "note-lines.txt"


class Kind(StrEnum):
    """The classes of data/note-lines.txt. `CHANGE` is one of architecture or arrangements; `PASSING` is a one-off."""

    DECISION = "decision"
    CHANGE = "change"
    LESSON = "lesson"
    RULE = "rule"
    PATTERN = "pattern"
    PREFERENCE = "preference"
    PERSONAL = "personal"
    IDENTITY = "identity"
    BEHAVIOUR = "behaviour"
    FACT = "fact"
    PASSING = "passing"
    NOISE = "noise"


def _any_of(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})\b|{chinese}", re.IGNORECASE)


_CUES = (
    _any_of(
        r"decided|decision|agreed|chose|chosen|settled|opted|(?:going|went|go|sticking) with|ruled out|rejected"
        r"|approved|signed off|standardi[sz]\w+|adopt\w*|final call",
        "决定|决策|商定|确定|敲定|拍板|定为|选了|选择|采用|否决|放弃",
    ),
    _any_of(
        r"because|since|so that|reason|as a result|to avoid|otherwise|which is why|so",
        "因为|原因|理由|避免|否则|不然|省得",
    ),
    _any_of(r"instead of|rather than|in place of|no longer|no more|any ?more|not \w+[.,]", "而不是|不再|代替|取代"),
    _any_of(
        r"(?:moved?|moves|migrated|switched|changed|raised|lowered) .*(?:from|to)|replac\w+|retired|now|split",
        "改为|改成|改用|改由|换成|迁到|迁移到|切到|切换|替换|现在",
    ),
    _any_of(
        r"lessons?|learn(?:ed|t)|takeaway|gotcha|pitfall|insight|til|turns out|root cause|hindsight|next time"
        r"|note to self|reali[sz]ed|beware|silently|mistake",
        "教训|踩坑|经验|复盘|反思|原来|根本原因|根因|学到|下次|注意|切记",
    ),
    _any_of(
        r"always|never|must|every|each|all|any|whenever|only|has to|have to|should|don['’]t|do not",
        "一律|必须|禁止|严禁|不得|不能|不要|所有|每次|统一|永远|务必",
    ),
    _any_of(
        r"from now on|going forward|from here on|for good|permanently|in future|rule|policy|convention|standing"
        r"|by default",
        "以后|今后|从现在起|从今|长期|规定|规则|铁律|原则|约定|规范",
    ),
    _any_of(
        r"prefer\w*|likes|loves|hates|dislikes|wants|favou?r\w*|rather"
        r"|can['’]t stand|does(?: not|n['’]t) (?:like|want)",
        "喜欢|偏好|讨厌|希望|习惯|倾向|反感|不爱|更愿意",
    ),
    _any_of(
        r"again|recurring|pattern|keeps|usually|tends?|consistently|regularly|(?:third|fourth|fifth) time|every time",
        "规律|反复|总是|经常|每逢|每到|连续|第[三四五]次",
    ),
    _any_of(
        r"today|tonight|tomorrow|yesterday|this (?:morning|afternoon|evening|week)|next week|for now|temporar\w+"
        r"|(?:by|until|before) (?:mon|tues|wednes|thurs|fri|satur|sun)day|lunch|later",
        "今天|今日|今晚|明天|明早|昨天|本周|这周|下周|临时|暂时|中午",
    ),
    _any_of(
        r"maybe|might|perhaps|consider\w*|thinking|whether|undecided|proposed?|waiting|not yet|tbd|could",
        "也许|可能|考虑|要不要|是否|待定|还没|等回复|[?？]",
    ),
    re.compile(
        r"^(?!Decided|Agreed|Learned|Switched|Moved|Migrated|Settled)(?:[A-Z][a-z]+ed|Ran|Sent|Wrote|Read)\b|^已"
    ),
    # Reports of errands: some customer or other wanted something, and it was seen to.
    re.compile(
        r"^(?:An?|One|Another) .{0,40}\b(?:wants|asked|needs|called|reported|complained)\b|^(?:一个|有[个家位])"
    ),
    re.compile(r"[.;,] (?:and )?(?:fixed|sent|done|answered|corrected|offered|resolved|gave|reran)\b|[，。；]已", re.I),
    _any_of(r"says|said|asked|asks|thinks|rang|called|confirmed", "说|问|觉得|确认"),
)


def _cues(text: str) -> list[float]:
    return [2.0 * bool(cue.search(text)) for cue in _CUES]


# What a heading or a label says of the lines under it, as a shift in their log-odds.
_LASTING_HEADING = _any_of(
    r"decisions?|decided|lessons?|learn(?:ed|t|ings?)|takeaways?|insights?|gotchas?|rules?|polic(?:y|ies)"
    r"|conventions?|preferences?|architecture|patterns?|principles?|(?:to|worth) remember(?:ing)?",
    "决定|决策|教训|经验|心得|踩坑|规则|规范|约定|偏好|架构|原则",
)
_PASSING_HEADING = _any_of(
    r"to-? ?dos?|tasks?|action items?|next|follow[- ]?ups?|pending|open (?:questions?|items?)|agenda|ideas?|options?"
    r"|status|last action|blockers?|reminders?|news|headlines|drafts?|proposals?|tomorrow|examples?",
    "待办|任务|下一步|后续|明日|明天|计划|待定|待确认|状态|进度|想法|备选|提醒|新闻|资讯|草稿|示例",
)
_HEADING_SHIFT = 1.5


def heading_shift(heading: str) -> float:
    lasting, passing = _LASTING_HEADING.search(heading), _PASSING_HEADING.search(heading)
    return -_HEADING_SHIFT * (1 if lasting else 1.5) if passing else _HEADING_SHIFT * bool(lasting)


@dataclass(frozen=True)
class Reading:
    """How likely a line is to be of each kind."""

    odds: dict[Kind, float]

    def among(self, kinds: Collection[Kind], shift: float = 0.0) -> tuple[Kind, float]:
        """The likeliest of these kinds, and the chance that it is any of them once `shift` is added to the log-odds."""
        chance = min(sum(self.odds[kind] for kind in kinds), 1.0)
        raised = chance * float(np.exp(shift))
        return max(sorted(kinds), key=self.odds.__getitem__), raised / (raised + 1 - chance)


def read_kinds(encoder: Encoder, texts: Sequence[str]) -> list[Reading]:
    if not texts:
        return []
    classifier = fit_classifier(encoder, EXAMPLES, _cues)
    kinds = [Kind(label) for label in classifier.labels]
    return [Reading(dict(zip(kinds, row.tolist(), strict=True))) for row in classifier.probabilities(texts)]
