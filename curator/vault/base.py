"""Open a vault, and keep its index true to its files."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, suppress
from datetime import datetime
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from curator.model import time
from curator.model.errors import Refused
from curator.model.found import News, Progress
from curator.review import upkeep
from curator.review.workspace import Workspace
from curator.store import config
from curator.store.database import FAULTS, is_damage
from curator.store.location import config_folder, find_root

if TYPE_CHECKING:
    from curator.review.following import Follower

P = ParamSpec("P")
R = TypeVar("R")
V = TypeVar("V", bound="Base")
_SMALL = 600  # notes


class _Enough(Exception):
    pass


def indexed(method: Callable[Concatenate[V, P], R]) -> Callable[Concatenate[V, P], R]:
    """For a method that reads the index: catch up first, and rebuild the index if it is damaged."""

    @wraps(method)
    def guarded(vault: V, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return vault.consult(lambda: method(vault, *args, **kwargs))

    return guarded


class Base:
    def __init__(
        self,
        root: str | os.PathLike[str] | None = None,
        *,
        auto_refresh: bool = True,
        clock: Callable[[], datetime] = time.now,
    ) -> None:
        self.root = find_root(root)
        self.auto_refresh = auto_refresh
        self.clock = clock
        self.read_only = ""  # if set, why nothing can be written
        self._space = Workspace(self.root, clock)
        self._calls = threading.local()
        self._followed = False
        self.config = self._space.config
        self.settings = self._space.settings

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._space.db.close()

    def on_this_thread(self) -> AbstractContextManager[object]:
        """Around calls from a short-lived thread, whose own connection to the index then closes."""
        return closing(self._space.db)

    def consult(self, question: Callable[[], R]) -> R:
        """Run several calls as one: the files are looked at once, before the first."""
        if getattr(self._calls, "inside", False):
            return question()
        self._calls.inside = True
        try:
            return self._answer(question)
        except sqlite3.DatabaseError as error:
            folder = self._space.db.folder
            raise Refused(f"the index in {folder} cannot be used: {error}") from error
        finally:
            self._calls.inside = False

    def _answer(self, question: Callable[[], R]) -> R:
        space = self._space
        try:
            if space.db.reopen_if_replaced() or self.auto_refresh:
                upkeep.refresh(space)
            return question()
        except FAULTS as error:
            if not space.db.reopen_if_replaced():  # else it was deleted while in use
                if not is_damage(error):
                    raise
                space.db.discard()
        upkeep.refresh(space)
        return question()

    @indexed
    def refresh(
        self, paths: Iterable[str] | None = None, report: upkeep.Report = upkeep.ignore
    ) -> None:
        """Catch up with every file, or only with some."""
        if paths is None:
            upkeep.refresh(self._space, report=report)
        else:
            upkeep.refresh(self._space, list(paths), backlog=False)

    @indexed
    def read_enough(self) -> None:
        """Before a first `follow`: read a small vault whole, and of a large one the first notes."""

        def stop_if_large(progress: Progress) -> None:
            if progress.total > _SMALL:
                raise _Enough

        self._space.is_in_use = True
        if not self._space.is_complete():
            with suppress(_Enough):
                upkeep.refresh(self._space, report=stop_if_large)

    @indexed
    def detect(self, report: upkeep.Report = upkeep.ignore) -> None:
        """Look for conflicts that involve the notes changed since the last look."""
        upkeep.detect(self._space, report)

    def follow(self, listen: Callable[[News], None]) -> "Follower":
        """Refresh and detect in the background until the result is closed."""
        from curator.review.following import Follower

        self._followed = True
        return Follower(self.root, listen)

    @indexed
    def is_complete(self) -> bool:
        """Whether every note has been read at least once."""
        return self._space.is_complete()

    @indexed
    def count(self) -> int:
        return int(self._space.db.value("SELECT count(*) FROM notes"))

    config_folder = staticmethod(config_folder)
    remember = staticmethod(config.remember)
