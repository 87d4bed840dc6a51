"""Apply a plan, whole or not at all.

The entry is written first, as `pending.json`, and renamed once every step is taken. So a
pending entry with no curator at work means a crash, and its steps are taken back.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import count

import msgspec

from curator.formats.tree import Tree
from curator.model.errors import Changed, Refused
from curator.model.plan import Entry, Plan, Step
from curator.model.words import listed
from curator.store import files, journal, steps
from curator.store.journal import Journal

_PENDING = f"{journal.FOLDER}/pending.json"
_LOCK = f"{journal.FOLDER}/lock"
_PATIENCE_SECONDS = 20
_WHAT_NEXT = "The app or the next writing command rolls it back"


class Writer:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._journal = Journal(tree)

    def apply(self, plan: Plan, now: datetime, by: str) -> Entry:
        with self._locked():
            self._roll_back_pending()
            steps.check(self._tree, plan.steps)
            entry = Entry(id=self._journal.next_id(), at=now, by=by, plan=plan)
            pending = self._tree.locate(_PENDING)
            content = msgspec.json.format(msgspec.json.encode(entry))
            files.create(pending, content, 0o600, locked=True)
            taken = 0
            try:
                for step in plan.steps:
                    steps.take(self._tree, step)
                    taken += 1
                files.move(pending, self._tree.locate(journal.path_of(entry)))
            except BaseException as error:
                if pending.exists():  # else it came too late to matter
                    had_no_effect = isinstance(error, Changed | steps.Busy)
                    self._abandon(plan.steps[: taken if had_no_effect else taken + 1], error)
                    raise
            return entry

    def _abandon(self, started: Sequence[Step], cause: BaseException) -> None:
        try:
            exceptions = self._take_back(started)
        except (OSError, Refused) as error:
            raise Refused(f"the decision failed halfway ({_cause(error)}). {_WHAT_NEXT}") from cause
        if exceptions:
            raise Refused(f"the decision failed, and was rolled back. {exceptions}") from cause

    def unfinished(self) -> str | None:
        """A message about a decision that a crash interrupted, if there is one."""
        if not self._tree.exists(_PENDING):
            return None
        try:
            if self._is_locked():
                return None
            summary = self._journal.read(_PENDING).plan.summary
        except (OSError, Refused) as error:
            still_there = self._tree.exists(_PENDING)
            return f"a decision is unfinished: {_cause(error)}" if still_there else None
        return f"a decision is unfinished ({summary}). {_WHAT_NEXT}"

    def recover(self) -> str | None:
        """Roll back an interrupted decision, and say so."""
        if not self._tree.exists(_PENDING):
            return None
        with self._locked():
            return self._roll_back_pending()

    def _roll_back_pending(self) -> str | None:
        if not self._tree.exists(_PENDING):
            return None
        plan = self._journal.read(_PENDING).plan
        try:
            steps.check_allowed(self._tree, plan.steps)
            exceptions = self._take_back(plan.steps)
        except Refused as error:
            raise Refused(
                f"{_PENDING} cannot be rolled back: {error}. Move it away to go on"
            ) from None
        except OSError as error:
            raise Refused(
                f"an unfinished decision cannot be rolled back yet: {_cause(error)}"
            ) from error
        return f"Rolled back an unfinished decision ({plan.summary}). {exceptions}".rstrip()

    def _take_back(self, started: Sequence[Step]) -> str:
        """End the pending entry. Returns a sentence on the files that stay changed, if any do."""
        pending = self._tree.locate(_PENDING)
        if not (left := steps.take_back(self._tree, started)):
            pending.unlink()
            return ""
        names = (f"{journal.FOLDER}/unfinished-{number}.json" for number in count(1))
        kept = next(name for name in names if not self._tree.exists(name))
        files.move(pending, self._tree.locate(kept))
        return (
            f"Changed by someone else since, and left alone: {listed(left)}. "
            f"The text from before the decision is in {kept}."
        )

    def _is_locked(self) -> bool:
        """Whether a curator is writing now. It makes no lock file: looking writes nothing."""
        if sys.platform == "win32":  # there is no way to ask without taking the lock
            return False
        import fcntl

        try:
            descriptor = os.open(self._tree.locate(_LOCK), os.O_RDONLY | os.O_NONBLOCK)
        except FileNotFoundError:
            return False
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(descriptor)
        return False

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            steps.check_writable(self._tree, [_LOCK])
            self._tree.locate(journal.FOLDER).mkdir(parents=True, exist_ok=True)
            with FileLock(self._tree.locate(_LOCK), timeout=_PATIENCE_SECONDS):
                ignore = self._tree.locate(f"{journal.FOLDER}/.gitignore")
                if not ignore.exists():  # entries quote notes, some from git-ignored folders
                    files.create(ignore, b"*\n", locked=True)
                yield
        except Timeout:
            raise Refused("another curator is writing to this vault; try again") from None
        except OSError as error:
            raise Refused(f"nothing was changed: {_cause(error)}") from error


def _cause(error: OSError | Refused) -> str:
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
