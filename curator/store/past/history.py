"""One note's history, from the journal and from git, through its moves."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from curator.formats.tree import Tree
from curator.model.errors import Refused
from curator.model.found import Revision
from curator.model.note import Note
from curator.model.plan import Entry, Move, Write
from curator.notes.document import decode, parse
from curator.notes.limits import Unreadable
from curator.notes.version import version_of
from curator.store.journal import Journal
from curator.store.past.repository import Commit, Repository


class JournalUntil(Journal):
    """A vault's journal without what came after some moment."""

    def __init__(self, root: Path, moment: datetime) -> None:
        super().__init__(Tree(root))
        self._moment = moment

    def entries(self, verb: str | None = None) -> Iterator[Entry]:
        return (entry for entry in super().entries(verb) if entry.at <= self._moment)


class History:
    def __init__(self, note: Note, journal: Journal, repository: Repository) -> None:
        self._note = note
        self._repository = repository
        self._names = [note.path]  # each path that it has had, the latest first
        self._entries: list[Entry] = []
        self._texts: list[str] = []
        for entry in journal.entries():
            if not self._trace(entry):
                break

    def _trace(self, entry: Entry) -> bool:
        """Follow the note back through an entry. False once its path belongs to another note."""
        concerned = False
        for step in reversed(entry.plan.steps):
            path = self._names[-1]
            if isinstance(step, Write) and step.path == path:
                self._texts += filter(None, (step.after, step.before))
                concerned = True
            elif isinstance(step, Move) and _is_within(path, step.to):
                self._names.append(step.path + path[len(step.to) :])
                concerned = True
            elif isinstance(step, Move) and _is_within(path, step.path):
                return False
        if concerned:
            self._entries.append(entry)
        return True

    @cached_property
    def _commits(self) -> list[Commit]:
        """git misses a move that is not committed yet, or that changed much; the names know it."""
        found: list[Commit] = []
        repository = self._repository
        home = [] if self._note.home in self._names else [self._note.home]
        with suppress(Refused):  # without git, the journal is all that there is
            for name in self._names + home:
                found += repository.commits(name)
                if found:
                    if not found[-1].parent:
                        break
                    repository = Repository(repository.root, found[-1].parent)
        return found

    def revisions(self) -> list[Revision]:
        """Newest first."""
        found = [Revision(c.at, c.author, c.subject, "git", c.id[:10]) for c in self._commits]
        found += (Revision(e.at, e.by, e.plan.summary, "journal", str(e.id)) for e in self._entries)
        return sorted(found, key=lambda revision: revision.at, reverse=True)

    def text_of(self, version: str) -> str | None:
        """The latest text that the note had while it said what `version` stands for."""
        for content in self._contents():
            with suppress(Unreadable):
                text = content if isinstance(content, str) else decode(content)
                if version_of(parse(text)) == version:
                    return text
        return None

    def _contents(self) -> Iterator[str | bytes]:
        yield from self._texts
        with suppress(Refused):
            yield from self._repository.contents([commit.blob for commit in self._commits])


def _is_within(path: str, unit: str) -> bool:
    return f"{path}/".startswith(f"{unit}/")
