"""Keep a vault's index current from a process of its own, so that keys never wait for it."""

import os
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec

from curator.model import time as clock
from curator.model.errors import Refused
from curator.model.found import News, Progress
from curator.review import upkeep
from curator.review.workspace import Workspace
from curator.store import watch
from curator.store.database import is_damage

_NEWS_SECONDS = 0.2


class Follower:
    """Calls `listen`, on a thread of its own, whenever there is news."""

    def __init__(self, root: Path, listen: Callable[[News], None]) -> None:
        # -P: a vault is often the current folder, and no module may be imported from it.
        command = [sys.executable, "-P", "-m", __name__, os.fspath(root)]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._closing = False
        self._relay = threading.Thread(target=self._pass_on, args=(listen,), daemon=True)
        self._relay.start()

    def _pass_on(self, listen: Callable[[News], None]) -> None:
        with self._process as process:
            for line in process.stdout or ():
                if not self._closing:
                    listen(msgspec.json.decode(line, type=News))
        if not self._closing:
            listen(
                News(warning="curator has stopped following the files; restart it to see changes.")
            )

    def close(self) -> None:
        self._closing = True
        self._process.kill()  # the index is transactional, and the follower writes nothing else
        self._relay.join(5)


class _Teller:
    def __init__(self) -> None:
        self._last = time.monotonic()
        self._lock = threading.Lock()

    def tell(self, news: News) -> None:
        with self._lock:
            self._last = time.monotonic()
            sys.stdout.buffer.write(msgspec.json.encode(news) + b"\n")
            sys.stdout.flush()

    def progress(self, progress: Progress) -> None:
        if time.monotonic() - self._last > _NEWS_SECONDS:
            self.tell(News(progress=progress, changed=progress.task != upkeep.DETECTING))

    def warn(self, message: str) -> None:
        self.tell(News(warning=message))


def _guarded(space: Workspace, teller: _Teller, work: Callable[[], bool]) -> bool:
    """Do some upkeep, and tell what came of it. False if it failed."""
    try:
        if work():
            teller.tell(News(changed=True))
    except Refused as error:
        teller.warn(str(error))
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        if is_damage(error):
            space.db.discard()
        else:
            teller.warn(f"The index in {space.db.folder} cannot be updated: {error}")
    else:
        return True
    return False


def _detect_when_asked(space: Workspace, teller: _Teller, asked: threading.Event) -> None:
    """On its own thread, so that a long scan does not hold up a note that has just arrived."""
    while asked.wait():
        asked.clear()
        space.db.reopen_if_replaced()
        if (
            not _guarded(space, teller, lambda: upkeep.detect(space, teller.progress))
            and space.is_complete()
        ):
            return  # the operator has been told why; trying again would only repeat it
        teller.tell(News(idle=True))


def _follow(root: Path) -> None:
    space, teller = Workspace(root, clock.now), _Teller()
    asked, idle_rounds = threading.Event(), 0
    threading.Thread(target=_detect_when_asked, args=(space, teller, asked), daemon=True).start()

    def catch_up(paths: frozenset[str]) -> bool:
        space.db.reopen_if_replaced()
        changed = upkeep.refresh(
            space, paths if space.is_complete() else watch.EVERYTHING, teller.progress
        )
        if paths or changed:
            asked.set()
        return changed

    for paths in watch.changes(root, teller.warn):
        idle_rounds = 0 if paths else idle_rounds + 1
        if idle_rounds % 20 == 0:  # when idle, now and then: for the clock, and for a lost index
            _guarded(space, teller, partial(catch_up, paths))


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)
    _follow(Path(sys.argv[1]))
