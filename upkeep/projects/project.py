"""A project, and the many ways in which people spell its status and its fields."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from ...workspace.conventions import title_key
from ...workspace.stamps import clean_lines
from ...workspace.text import without_comments


class ProjectStatus(StrEnum):
    PLANNING = "PLANNING"
    IN_PROGRESS = "IN_PROGRESS"
    BLOCKED = "BLOCKED"
    REVIEW = "REVIEW"
    COMPLETE = "COMPLETE"
    PAUSED = "PAUSED"
    ARCHIVED = "ARCHIVED"


@dataclass(frozen=True)
class Project:
    """A project as last stated, at `path` and `line`. `status` is None where it is absent or not understood."""

    name: str
    status: ProjectStatus | None
    touched: datetime | None
    path: str
    line: int | None = None
    last_action: str = ""
    next: str = ""
    blockers: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return title_key(self.name)


_FINISHED = r"(?:done|completed?|finished|shipped)"
# The earliest match wins, and at one place the first row: so "not done" is never read as "done".
_WORDINGS = [
    (status, re.compile(rf"(?<![a-z0-9])(?:{english})(?![a-z])|{chinese}"))
    for status, english, chinese in (
        (
            ProjectStatus.IN_PROGRESS,
            rf"(?:not|not yet|almost|nearly|half|mostly|partly|partially|\d\d? ?%) {_FINISHED}|incomplete|unfinished"
            r"|unblocked|(?:not|no longer) blocked|in ?progress|wip|active|ongoing|doing|started|underway|working"
            r"|running|on track|in dev(?:elopment)?|building|implementing|open",
            r"(?:未|没有?|待|即将|基本|部分|快)完成|完成度? ?\d\d?%|[无没]有?阻塞"
            r"|进行|進行|开发中|处理中|推进|执行中|活跃",
        ),
        (
            ProjectStatus.PLANNING,
            r"not (?:yet )?started|plan(?:ning|ned)?|to ?do|backlog|idea|proposed|scoping|queued|new",
            "[未待]开始|[未待]启动|计划|計劃|规划|待办|筹备",
        ),
        (
            ProjectStatus.REVIEW,
            r"(?:(?:waiting (?:for|on)|awaiting|pending) )?(?:review(?:ing)?|approval|sign ?off)|inreview|qa|testing",
            "(?:等待)?(?:审核|審核|评审|审查|审批|验收)|测试中",
        ),
        (ProjectStatus.BLOCKED, "blocked|stuck|stalled|waiting|awaiting", "阻塞|受阻|卡住|卡在|等待"),
        (ProjectStatus.PAUSED, "paused|on ?hold|parked|shelved|deferred|suspended|inactive", "暂停|暫停|搁置|挂起"),
        (ProjectStatus.ARCHIVED, "archived", "已?归档"),
        (
            ProjectStatus.COMPLETE,
            rf"{_FINISHED}|closed|launched|released|delivered|resolved|cancell?ed|abandoned",
            "完成|完结|已上线|已结束|已交付|已取消",
        ),
    )
]
_SIGNS = {
    ProjectStatus.COMPLETE: "✅✔✓☑",
    ProjectStatus.BLOCKED: "🚫⛔🛑🔴❌",
    ProjectStatus.IN_PROGRESS: "🔄🚧🟡🟢🔨⏳",
    ProjectStatus.REVIEW: "👀🔍",
    ProjectStatus.PAUSED: "⏸",
    ProjectStatus.PLANNING: "📋📝💡",
}
_FIELDS = {
    name: frozenset(spellings.split())
    for name, spellings in {
        "name": "name project projectname title 项目 项目名 项目名称 名称",
        "status": "status state currentstatus 状态 狀態 当前状态",
        "touched": "lastupdated lastupdate updated updatedat lasttouched touched lastactivity lastactive lastmodified"
        " modified lastactiondate lastactionat 更新时间 最后更新 最近更新",
        "last_action": "lastaction last 上次操作 最近操作 最后操作 上一步 最近动作 最近进展 上次动作",
        "next": "next nextstep nextsteps nextaction nextactions 下一步",
        "blockers": "blockers blocker blockedby blockedon blocked 阻塞 阻塞项 阻塞点 阻碍 障碍 卡点",
    }.items()
}
_NOTHING = re.compile(
    r"\W*(?:(?:none|nothing|n/?a|nil|null|no blockers?)(?: (?:yet|so far|currently|(?:right |for )?now|known|today"
    r"|at the moment|at present))?(?:\s*[(（].*)?|no|false|(?:目前|当前)?(?:暂?无|没有)(?:阻塞)?|無)?\W*"
    r"|\[[^\]]*\]|<[^>]*>|\{[^}]*\}",
    re.IGNORECASE,
)


def plain(text: str) -> str:
    """The text on one line, without comments, bold marks or secrets."""
    return " ".join(clean_lines(without_comments(text).replace("**", "")))


def is_nothing(text: str) -> bool:
    """Whether a field says that there is nothing, or is a template's blank such as `[what is next]`."""
    return _NOTHING.fullmatch(text[:500]) is not None


def field_of(label: str) -> str | None:
    """The field of `Project` that a label, a column's title or a JSON key stands for."""
    key = title_key(label)
    return next((name for name, spellings in _FIELDS.items() if key in spellings), None)


def parse_status(text: str, *, leading: bool = False) -> ProjectStatus | None:
    """The status that free text gives: by its words, else by an emoji. With `leading`, no word may precede it."""
    latest = re.split("→|->|=>", text[:500])[-1]
    words = re.sub(r"[\s_-]+", " ", latest.casefold())
    found = [(match.start(), status) for status, wording in _WORDINGS if (match := wording.search(words))]
    if found:
        start, status = min(found, key=lambda match: match[0])
        if not leading or re.fullmatch(r"\W*(?:in|under|now|still|currently|已经?|待|正在)?\W*", words[:start]):
            return status
    return next((status for status, signs in _SIGNS.items() if any(sign in latest for sign in signs)), None)
