"""The errors that memsearch raises. Each message is one line that names the cause and the remedy."""

import errno

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class MemsearchError(Exception):
    """The base of every error that memsearch raises on purpose."""


class InputError(MemsearchError):
    """An argument or an input can't be used: an empty query, a bad date, a malformed plan."""


class QueryError(InputError):
    """The text of a query is empty or too long."""


class ChangedError(InputError):
    """A note has changed since the caller saw it, so nothing was written."""


class SettingsError(MemsearchError):
    """A key, value or pattern in the config file or the environment is wrong."""


class WorkspaceError(MemsearchError):
    """The workspace, or a file in it, is missing or can't be read or written."""

    @classmethod
    def caused_by(cls, error: OSError) -> "WorkspaceError":
        remedy = "free some space" if error.errno in _FULL else "check the path and permissions"
        return cls(f"{error.filename or 'a file'}: {error.strerror or error}; {remedy}, then try again")


class AccessError(MemsearchError):
    """The session may not do this."""


class ModelError(MemsearchError):
    """A model can't be fetched or loaded."""


class OutOfMemoryError(ModelError):
    """The machine has too little memory for the model."""


class ServiceError(MemsearchError):
    """Something outside failed: a Chroma server, a language model, a webhook, a host's command."""


class BusyError(MemsearchError):
    """A lock or an answer did not come in time."""
