"""Why curator declines to do something, in words meant for the operator."""

from curator.model.diff import unified


class Refused(Exception):
    """Nothing was changed; the message names the cause."""

    def explained(self) -> str:
        """The message, with whatever else a terminal has room for."""
        return str(self)


class NotFound(Refused):
    """A reference names no note or item."""


class Changed(Refused):
    """A file is no longer what the operator saw."""

    def __init__(self, path: str, seen: str | None, found: str | None) -> None:
        if found is None:
            happened = "was moved or deleted"
        elif seen is None:
            happened = "was created by someone else"
        else:
            happened = "changed on disk"
        super().__init__(f"{path} {happened} in the meantime, so nothing was written")
        self.path = path
        self.seen = seen
        self.found = found

    def explained(self) -> str:
        if self.seen is None or self.found is None:
            return str(self)
        return f"{self}\n{unified(self.path, self.seen, self.found).rstrip()}"


class NeedsForce(Refused):
    """The decision is possible, but only after a second, explicit yes."""

    def explained(self) -> str:
        return f"{self}. See the diff with --force --dry-run, and approve with --force"
