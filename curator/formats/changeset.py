"""The files that a decision is changing, held in memory until they become a plan."""

import posixpath
from collections.abc import Iterator
from datetime import date, datetime
from itertools import count
from typing import TYPE_CHECKING

from curator.formats.tree import ARCHIVE, ancestors
from curator.model.errors import Changed, Refused
from curator.model.note import Note, State
from curator.model.plan import DropCache, Folder, Move, Step, Write
from curator.model.time import day_of
from curator.notes.editor import Editor
from curator.notes.version import version_of

if TYPE_CHECKING:
    from curator.formats.registry import Reader


class Draft(Editor):
    """A note being changed. `note` is what it was, and `path` where it will be."""

    def __init__(self, changes: "Changeset", note: Note, text: str, *, new: bool = False) -> None:
        super().__init__(text, note.path)
        self.changes = changes
        self.note = note
        self.format = changes.reader.format_named(note.format)
        self.original = None if new else text
        self.original_fields = self.document.fields
        self.path = note.path
        self.stamped = False

    @property
    def touched(self) -> bool:
        return self.text != self.original or self.path != self.note.path

    @property
    def version(self) -> str:
        return version_of(self.document)

    def current(self) -> Note:
        """The note as it would read now."""
        return self.changes.reader.note(self.path, self.document)

    def move_to(self, wanted: str) -> None:
        """Move to `wanted`, or to a free name beside it, with any files that belong to the note."""
        if wanted != self.path:
            unit = self.format.unit(wanted)
            self.path = self.changes.claim(unit) + wanted[len(unit) :]

    def move_out(self) -> None:
        """Move to the archive, where no tool serves it."""
        self.move_to(ARCHIVE + self.note.path)
        if self.path == ARCHIVE + self.note.path:
            self.remove("previous_path")  # only curator says where a restored note goes
        else:
            self.set("previous_path", self.note.path)

    def stamp(self, reason: str) -> None:
        """Record that a person judged the note as it now reads."""
        self.set("reviewed", self.changes.today)
        self.set("reviewed_by", self.changes.reviewer)
        self.set("reviewed_hash", self.version)
        if reason:
            self.set("review_note", " ".join(reason.split()))
        else:
            self.remove("review_note")
        self.stamped = True


class Changeset:
    def __init__(
        self, reader: "Reader", now: datetime, reviewer: str, seen: dict[str, str]
    ) -> None:
        self.reader = reader
        self.tree = reader.surroundings.tree
        self.settings = reader.surroundings.settings
        self.now = now
        self.reviewer = reviewer
        self.drafts: dict[str, Draft] = {}
        self.notices: list[str] = []
        self.caches: set[str] = set()
        self.keep_excerpts = False
        self.copies: list[tuple[str, str]] = []  # where text is copied from, and to
        self._seen = seen
        self._files: dict[str, Write] = {}
        self._claimed: set[str] = set()

    @property
    def today(self) -> date:
        return day_of(self.now.timestamp())

    def check_seen(self) -> None:
        for path, seen in self._seen.items():
            self._as_seen(path, seen)

    def _as_seen(self, path: str, seen: str | None) -> str:
        text = self.tree.read(path)
        if text is None or seen not in (None, text):
            raise Changed(path, seen, text)
        return text

    def open(self, path: str) -> Draft:
        if path not in self.drafts:
            text = self._as_seen(path, self._seen.get(path))
            note = self.reader.page(path, text).note
            if note.state is State.UNREADABLE:
                problem = note.problems[0]
                raise Refused(f"{path}:{problem.line}: {problem.message}; edit it first")
            self.drafts[path] = Draft(self, note, text)
        return self.drafts[path]

    def create(self, wanted: str, text: str) -> Draft:
        path = self.claim(wanted)
        self.drafts[path] = Draft(self, self.reader.page(path, text).note, text, new=True)
        return self.drafts[path]

    def claim(self, wanted: str) -> str:
        """Reserve `wanted`, or the first free name like it."""
        self.tree.locate(wanted)
        stem, extension = posixpath.splitext(wanted)
        names = (wanted if number == 1 else f"{stem}-{number}{extension}" for number in count(1))
        free = next(n for n in names if n.lower() not in self._claimed and not self.tree.exists(n))
        self._claimed.add(free.lower())
        return free

    def read(self, path: str) -> str | None:
        """A file that is no note, with what this changeset has written to it."""
        return self._files[path].after if path in self._files else self.tree.read(path)

    def write(self, path: str, text: str) -> None:
        before = self._files[path].before if path in self._files else self.tree.read(path)
        self._files[path] = Write(path, before, text)

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def moves(self) -> list[Move]:
        return [
            Move(draft.format.unit(draft.note.path), draft.format.unit(draft.path))
            for draft in self.drafts.values()
            if draft.original is not None and draft.path != draft.note.path
        ]

    def finish(self) -> None:
        """Let each changed note's format follow up, and keep what the edit should not alter."""
        for draft in [draft for draft in self.drafts.values() if draft.touched]:
            note = draft.note
            if draft.original is not None and draft.current().format != note.format:
                draft.set("review_format", note.format)
            draft.format.finish(draft)
            if draft.has("reviewed_hash") and (draft.stamped or not note.changed):
                draft.set("reviewed_hash", draft.version)

    def steps(self) -> tuple[Step, ...]:
        # Other files go first: an ignore rule must be in place before a file moves under it.
        writes = list(self._files.values())
        for draft in self.drafts.values():
            path = draft.path if draft.original is None else draft.note.path
            writes.append(Write(path, draft.original, draft.text))
        writes = [write for write in writes if write.before != write.after]
        moves = self.moves()
        new = [write.path for write in writes if write.before is None] + [move.to for move in moves]
        caches = map(DropCache, sorted(self.caches))
        return (*self._missing_folders(new), *writes, *moves, *caches)

    def _missing_folders(self, paths: list[str]) -> Iterator[Folder]:
        for folder in sorted({folder for path in paths for folder in ancestors(path)}):
            if not self.tree.exists(folder):
                yield Folder(folder)
            elif not self.tree.is_folder(folder):
                raise Refused(f"{folder} is a file, but this decision needs a folder there")
