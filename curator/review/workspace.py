"""One vault's files, index, journal, settings and clock, as the review uses them."""

import hashlib
import os
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from pathlib import Path

import msgspec

from curator.formats.changeset import Changeset
from curator.formats.registry import Reader
from curator.formats.tree import Tree
from curator.model.errors import Changed, Refused
from curator.model.note import Note, Page, State
from curator.notes.limits import NOTE_BYTES
from curator.store.config import load_config
from curator.store.database import Database
from curator.store.index import Index
from curator.store.items import Items
from curator.store.journal import Journal
from curator.store.location import cache_folder
from curator.store.scan import is_sidecar
from curator.store.search import Search

_PACKAGE = Path(__file__).parent.parent
_SHAPING = (
    "model",
    "notes",
    "formats",
    "store",
    "review",
    "review/detect",
    "review/detect/weights",
)


class Workspace:
    def __init__(self, root: Path, clock: Callable[[], datetime]) -> None:
        self.tree = Tree(root)
        self.clock = clock
        self.is_in_use = False  # a person is at the app, so upkeep must not hold the index for long
        self.config = load_config(self.tree)
        self.settings = self.config.settings
        self.db = Database(cache_folder(root), self._edition())
        self.index = Index(self.db)
        self.items = Items(self.db)
        self.journal = Journal(self.tree)

    def _edition(self) -> str:
        """Changes whenever the code or the settings that shape the index do."""
        settings = msgspec.structs.replace(self.settings, theme="", keys={}, reviewer="")
        code = sorted(
            (entry.name, entry.stat().st_size, entry.stat().st_mtime_ns)
            for folder in _SHAPING
            for entry in os.scandir(_PACKAGE / folder)
            if entry.is_file()
        )
        return hashlib.sha256(msgspec.json.encode([settings, code])).hexdigest()[:12]

    def seconds(self) -> float:
        return self.clock().timestamp()

    @cached_property
    def reviewer(self) -> str:
        from curator.store import git

        return self.settings.reviewer or git.user_name(self.tree.root)

    def is_complete(self) -> bool:
        """Whether every note has been read at least once."""
        return bool(self.db.meta("complete"))

    def reader(self) -> Reader:
        return Reader(self.tree, self.settings)

    def search(self) -> Search:
        return Search(self.index, self.settings, self.seconds())

    def changeset(self, seen: dict[str, str] | None = None) -> Changeset:
        return Changeset(self.reader(), self.clock(), self.reviewer, seen or {})

    def page(self, indexed: Note) -> Page:
        """The note as its file reads now."""
        try:
            text = self.tree.read(indexed.path, NOTE_BYTES)
        except Refused:
            if indexed.state is not State.UNREADABLE:
                raise
            return Page(indexed, "", "", {}, "")
        if text is None:
            if indexed.state is State.UNREADABLE:  # its name could not be kept as it is
                return Page(indexed, "", "", {}, "")
            raise Changed(indexed.path, None, None)
        if indexed.state is State.UNREADABLE and is_sidecar(indexed.path):
            return Page(indexed, text, text, {}, "")
        page = self.reader().page(indexed.path, text)
        if page.note.own_state is indexed.own_state:
            page.note.state = indexed.state
        return page
