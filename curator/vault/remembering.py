"""A note's history, and the vault as it was."""

from datetime import UTC, date, datetime, time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from curator.model.found import Revision
from curator.model.note import Note
from curator.vault.base import indexed
from curator.vault.looking import Looking

if TYPE_CHECKING:
    from curator.store.past.history import History
    from curator.store.past.repository import Repository
    from curator.store.past.snapshot import Snapshot


class Remembering(Looking):
    _snapshot: "Snapshot | None" = None

    @property
    def origin(self) -> Path:
        """The vault's own folder. It differs from `root` in a vault made by `as_of`."""
        return self._repository.root

    @cached_property
    def _repository(self) -> "Repository":
        from curator.store.past.repository import Repository

        return Repository(self.root)

    def git_status(self) -> str | None:
        """Why git has no history of the vault, or None if it has."""
        return self._repository.absence()

    @indexed
    def history(self, reference: str) -> list[Revision]:
        """The decisions and commits that changed a note, newest first."""
        return self._history(self.note(reference)).revisions()

    @indexed
    def reviewed_text(self, reference: str) -> str | None:
        """For a note changed since its review, the text that was reviewed, if it is on record."""
        page = self.page(reference)
        if not page.note.changed:
            return None
        return self._history(page.note).text_of(str(page.fields["reviewed_hash"]))

    def _history(self, note: Note) -> "History":
        from curator.store.past.history import History

        return History(note, self._space.journal, self._repository)

    def as_of(self, day: date) -> Self:
        """A read-only vault: the files that git had at the end of a day (UTC), and that clock."""
        from curator.store.past.history import JournalUntil
        from curator.store.past.snapshot import Snapshot

        moment = datetime.combine(day, time(23, 59, 59), UTC)
        repository = self._repository.at(moment)
        snapshot = Snapshot(repository)
        try:
            past = type(self)(snapshot.root, auto_refresh=self.auto_refresh, clock=lambda: moment)
            past.read_only = f"this is the vault as of {day}, which is read-only"
            past._snapshot, past._repository = snapshot, repository
            past._space.journal = JournalUntil(self.origin, moment)
            past.refresh()
        except BaseException:
            snapshot.release()
            raise
        return past

    def close(self) -> None:
        super().close()
        if self._snapshot:
            self._snapshot.release()
