"""The method of `Memory` that shows the owner what others can reach."""

from ..upkeep.checking.audit import Audit, audit
from ..workspace.errors import InputError
from ..workspace.groups import group_name
from ..workspace.sessions import Session, parse_session
from .base import MemoryBase, public


class Auditing(MemoryBase):
    @public
    def audit(self, session: Session | str = Session.GROUP, *, chat: str | None = None, repeats: bool = True) -> Audit:
        """The files and entries that a group or subagent can reach, and those that look unsafe there.

        With no `chat`, every group's own notes are audited too.
        Without `repeats`, nothing is compared with private memory, so no model is loaded.
        """
        self.require_main("audit memory")
        audited = parse_session(session)
        if audited is Session.MAIN:
            raise InputError("the main session reaches everything; audit group or subagent")
        return audit(
            self.workspace.seen_by(group_name(chat or "")), audited, self.today(), self._indexes if repeats else None
        )
