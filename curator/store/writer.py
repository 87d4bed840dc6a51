"""Apply a plan, whole or not at all.

The entry is written first, as `pending.json`, and renamed once every step is taken. So a
pending entry with no curator at work means a crash, and its steps are taken back.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import msgspec

from curator.formats.tree import Tree
from curator.model.errors import Refused
from curator.model.plan import Entry, Plan
from curator.model.words import listed
from curator.store import files, journal, steps
from curator.store.journal import Journal

_PENDING = f"{journal.FOLDER}/pending.json"
_LOCK = f"{journal.FOLDER}/lock"
_PATIENCE_SECONDS = 20


class _Busy(Refused):
    pass


class Writer:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._journal = Journal(tree)

    def apply(self, plan: Plan, now: datetime, by: str) -> Entry:
        with self._locked(_PATIENCE_SECONDS):
            self._roll_back_pending()
            steps.check(self._tree, plan.steps)
            entry = Entry(id=self._journal.next_id(), at=now, by=by, plan=plan)
            pending = self._tree.locate(_PENDING)
            files.create(pending, msgspec.json.format(msgspec.json.encode(entry)), 0o600)
            started = 0
            try:
                for step in plan.steps:
                    started += 1
                    steps.take(self._tree, step)
                files.move(pending, self._tree.locate(journal.path_of(entry)))
            except BaseException as error:
                if pending.exists():
                    self._abandon(plan, started, error)
                    raise
            return entry

    def _abandon(self, plan: Plan, started: int, cause: BaseException) -> None:
        try:
            left = steps.take_back(self._tree, plan.steps[:started])
            self._tree.locate(_PENDING).unlink()
        except OSError as error:
            raise Refused(
                f"the decision failed halfway ({_cause(error)}). "
                "It will be rolled back when curator next writes to this vault"
            ) from cause
        if left := [path for path in left if path != getattr(cause, "path", None)]:
            raise Refused(
                f"the decision failed, and was rolled back except in {listed(left)}, which "
                "someone else has changed"
            ) from cause

    def unfinished(self) -> str | None:
        """A message about a decision that a crash interrupted, if there is one."""
        if not self._tree.exists(_PENDING):
            return None
        try:
            with self._locked(0):
                if not self._tree.exists(_PENDING):
                    return None
                summary = self._journal.read(_PENDING).plan.summary
        except _Busy:
            return None
        except Refused as error:
            return f"a decision is unfinished: {error}"
        return (
            f"a decision is unfinished ({summary}). The app or the next writing command "
            "rolls it back"
        )

    def recover(self) -> str | None:
        """Roll back an interrupted decision, and say so."""
        if not self._tree.exists(_PENDING):
            return None
        with self._locked(_PATIENCE_SECONDS):
            return self._roll_back_pending()

    def _roll_back_pending(self) -> str | None:
        if not self._tree.exists(_PENDING):
            return None
        plan = self._journal.read(_PENDING).plan
        try:
            steps.check_allowed(self._tree, plan.steps)
        except Refused as error:
            raise Refused(
                f"{_PENDING} cannot be rolled back: {error}. Move it away to go on"
            ) from None
        left = steps.take_back(self._tree, plan.steps)
        self._tree.locate(_PENDING).unlink()
        kept = f" Changed by someone else since, and left alone: {listed(left)}." if left else ""
        return f"Rolled back an unfinished decision ({plan.summary}).{kept}"

    @contextmanager
    def _locked(self, patience: float) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            self._tree.locate(journal.FOLDER).mkdir(parents=True, exist_ok=True)
            with FileLock(self._tree.locate(_LOCK), timeout=patience):
                ignore = self._tree.locate(f"{journal.FOLDER}/.gitignore")
                if not ignore.exists():  # entries quote notes, some from git-ignored folders
                    files.create(ignore, b"*\n")
                yield
        except Timeout:
            raise _Busy("another curator is writing to this vault; try again") from None
        except OSError as error:
            raise Refused(f"nothing was changed: {_cause(error)}") from error


def _cause(error: OSError) -> str:
    return f"{error.strerror or error}" + (f": {error.filename}" if error.filename else "")
