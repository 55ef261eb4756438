"""The turns of phrase that hint at what kind of message this is. The classifier learns how far to trust each."""

import re
from math import log1p

from ...workspace.text import CJK

_HINTS = (
    # A decision
    r"\b(?:decid|decision|settl|opted|chose|picked|picking|agreed|approved|final|go(?:ing)? with|went with|stick"
    r"|switching|dropping|instead of|rather than)"
    r"|决定|定了|敲定|拍板|确定|采用|选用|就用|就按|改用|放弃|选择",
    r"\b(?:let['’]?s (?!see|get started)|we['’]?ll|we will|we['’]re \w+ing|we are \w+ing|we won['’]t)"
    r"|那就|我们.{0,4}[用不]",
    # A task
    r"\b(?:remind|to-?do|don['’]t forget|remember to|needs? to|ha(?:ve|s) to|must|make sure|follow up|action item"
    r"|next step|deadline|due)\b|提醒|待办|记得|别忘|需要|得把|必须|下一步|截止|安排",
    r"\b(?:tomorrow|tonight|next (?:week|month)|this week(?:end)?|end of|(?:by|before|on) (?:the \d|\w+day|noon))"
    r"|明天|明早|今晚|下周|下个月|月底|之前|周[一二三四五六日末]",
    # Progress
    r"\b(?:finished|completed?|done|shipped|deployed|merged|fixed|submitted|sent|is live|halfway|so far|passing"
    r"|now (?:works|pass))\b|\d ?%|完成|完了|好了|搞定|已经?|上线了|通过了|进度",
    r"^(?:just |i |we |i['’]ve |we['’]ve |i have )?\w{2,}ed\b",
    # An issue
    r"\b(?:fail|error|crash|broke|bug|block|stuck|down\b|tim(?:es|ing|ed) ?out|leak|hang|wrong|missing|slow|expired"
    r"|[45]0\d\b)"
    r"|报错|失败|崩溃|闪退|挂了|卡住|卡死|超时|异常|故障|坏了|不了|不上|不到",
    r"\b(?:can['’]?t|cannot|couldn['’]t|won['’]t|isn['’]t|aren['’]t|doesn['’]t|hasn['’]t|keeps? \w+ing|again|since)\b"
    r"|一直|总是|又",
    # A conclusion
    r"\b(?:turn(?:s|ed) out|root cause|caused by|due to|because|culprit|lesson|learn(?:ed|t)|takeaway|realis|realiz"
    r"|shows?\b|found that|conclu|means|explains|that['’]s why|bottleneck|c[ao]mes? from)"
    r"|原来|原因|根因|因为|导致|结论|发现|说明|表明|证明|教训|看来|瓶颈",
    # A preference
    r"\b(?:prefer|favou?rite|i (?:really |do not |don['’]t )?(?:like|love|hate|dislike|enjoy)|i['’]d rather|a fan of"
    r"|can['’]t stand|call me|allergic)|喜欢|偏好|习惯|讨厌|不吃|不爱|叫我|过敏",
    r"\b(?:always|never|from now on|in (?:the )?future|by default|whenever|usually)\b"
    r"|以后|每次|一律|默认|总要|一般|平时",
    # Noise
    r"[?？]\s*$|[吗呢]\W*$|^(?:what|how|who|where|which|why|is|are|do|does|did)\b",
    r"\b(?:thanks?|hello|hi|hey|sorry|welcome|let me|happy to|glad|lol|haha|bye)\b|谢|你好|您好|哈哈|抱歉|稍等|不客气",
    r"\d",
)
_PATTERNS = [re.compile(hint, re.IGNORECASE) for hint in _HINTS]
_UNIT = re.compile(rf"[{CJK}]{{1,2}}|[^\W{CJK}]+")


def word_count(text: str) -> int:
    """Two Chinese characters count as a word."""
    return len(_UNIT.findall(text))


def cues(text: str) -> list[float]:
    return [*(float(pattern.search(text) is not None) for pattern in _PATTERNS), log1p(min(word_count(text), 12))]
