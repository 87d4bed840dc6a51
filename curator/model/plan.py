"""File changes as plain values. Previews, dry runs, apply and undo all use these."""

from datetime import date, datetime

from msgspec import Struct


class Write(Struct, frozen=True, tag="write"):
    """Replace a file's text. None stands for no file."""

    path: str
    before: str | None
    after: str | None

    def reversed(self) -> "Write":
        return Write(self.path, self.after, self.before)


class Move(Struct, frozen=True, tag="move"):
    """Move a file or a folder to a free name."""

    path: str
    to: str

    def reversed(self) -> "Move":
        return Move(self.to, self.path)


class Folder(Struct, frozen=True, tag="folder"):
    """Make a folder, or remove it if it is empty."""

    path: str
    wanted: bool = True

    def reversed(self) -> "Folder":
        return Folder(self.path, not self.wanted)


class DropCache(Struct, frozen=True, tag="drop-cache"):
    """Delete another tool's cache, which would hide the change from it."""

    path: str

    def reversed(self) -> "DropCache":
        return self


Step = Write | Move | Folder | DropCache


class Plan(Struct, frozen=True, kw_only=True):
    verb: str
    summary: str
    steps: tuple[Step, ...] = ()
    notes: tuple[str, ...] = ()  # the notes that the person judged, where they were
    further: tuple[str, ...] = ()  # notes changed as a side effect
    impact: tuple[str, ...] = ()  # all that rests on the notes being retired
    notices: tuple[str, ...] = ()
    items: tuple[str, ...] = ()  # snooze: the items that it hides
    until: date | None = None  # snooze
    reason: str = ""
    target: int | None = None  # undo and redo: the entry that they are about

    @property
    def paths(self) -> list[str]:
        """Every file or folder that it writes, moves, or moves something to."""
        written = [step.path for step in self.steps if isinstance(step, Write | Move)]
        moved_to = [step.to for step in self.steps if isinstance(step, Move)]
        return list(dict.fromkeys(written + moved_to))


class Entry(Struct, frozen=True, kw_only=True):
    """A plan that was applied: one file of the journal."""

    version: int = 1
    id: int
    at: datetime
    by: str
    plan: Plan
