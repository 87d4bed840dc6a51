"""Keep a vault's index current from a process of its own, so that keys never wait for it."""

import os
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
from curator.store import processes, watch
from curator.store.database import FAULTS, is_damage

_NEWS_SECONDS = 0.2
_RELOAD_SECONDS = 1.5  # during long work, since a key that meets a reload waits for it
_LONG_SCAN_SECONDS, _LARGE_SCAN_NOTES = 3, 2000
_RETRY_SECONDS = 2
_QUIET_ROUNDS = 20  # when nothing changes, how often to mind the clock and look for a lost index


class Follower:
    """Calls `listen`, on a thread of its own, whenever there is news."""

    def __init__(self, root: Path, listen: Callable[[News], None]) -> None:
        self._process = processes.start(__name__, root)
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
        self._last = self._next_reload = time.monotonic()
        self.lock = threading.Lock()
        self._warning = ""

    def tell(self, news: News) -> None:
        with self.lock:
            self._last = time.monotonic()
            sys.stdout.buffer.write(msgspec.json.encode(news) + b"\n")
            sys.stdout.flush()

    def progress(self, progress: Progress) -> None:
        if (now := time.monotonic()) - self._last > _NEWS_SECONDS:
            reload = progress.task not in upkeep.DETECTING and now >= self._next_reload
            if reload:
                self._next_reload = now + _RELOAD_SECONDS
            self.tell(News(progress=progress, changed=reload))

    def warn(self, message: str) -> None:
        """Say it once, however often the same thing fails."""
        if message != self._warning:
            self._warning = message
            self.tell(News(warning=message))


class _Keeper:
    """The follower's own process: one thread reads what changes, and one looks for conflicts."""

    def __init__(self, root: Path) -> None:
        self._space = Workspace(root, clock.now)
        self._space.is_in_use = True
        self._teller = _Teller()
        self._detection_due = threading.Event()
        self._most_compared = 0  # notes, in the latest scan
        self._index_version: int | None = None

    def run(self) -> None:
        threading.Thread(target=self._detect_when_due, daemon=True).start()
        quiet_rounds, behind = 0, False
        for paths in watch.changes(self._space.tree.root, self._teller.warn):
            quiet_rounds = 0 if paths else quiet_rounds + 1
            if quiet_rounds % _QUIET_ROUNDS == 0:
                wanted = watch.EVERYTHING if behind else paths
                behind = not self._attempt(partial(self._catch_up, wanted))

    def _catch_up(self, paths: frozenset[str]) -> bool:
        """Returns whether the index has changed, be it here or in another process."""
        space = self._space
        replaced = space.db.reopen_if_replaced()
        if replaced or not space.is_complete():
            paths = watch.EVERYTHING
        changed = upkeep.refresh(space, paths, self._teller.progress) or replaced
        earlier, self._index_version = self._index_version, space.db.version()
        if paths or changed or upkeep.is_detection_due(space):
            self._detection_due.set()
        return changed or earlier != self._index_version

    def _detect_when_due(self) -> None:
        """On its own thread, so that a long scan does not hold up a note that has just arrived."""
        while self._detection_due.wait():
            self._detection_due.clear()
            self._space.db.reopen_if_replaced()
            started, self._most_compared = time.thread_time(), 0
            succeeded = self._attempt(partial(upkeep.detect, self._space, self._comparing))
            self._teller.tell(News(idle=True))
            if not succeeded:
                time.sleep(_RETRY_SECONDS)
            elif os.name == "posix" and (
                self._most_compared > _LARGE_SCAN_NOTES
                or time.thread_time() - started > _LONG_SCAN_SECONDS
            ):
                # Python keeps most of the memory that a long scan took. Pipes and queues survive.
                with self._teller.lock:
                    os.execv(sys.executable, sys.orig_argv)

    def _comparing(self, progress: Progress) -> None:
        self._most_compared = max(self._most_compared, progress.total)
        self._teller.progress(progress)

    def _attempt(self, work: Callable[[], bool]) -> bool:
        """Do some upkeep, and tell what came of it. False if it failed."""
        db = self._space.db
        try:
            if work():
                self._teller.tell(News(changed=True))
        except Refused as error:
            self._teller.warn(str(error))
        except (OSError, *FAULTS) as error:
            if not isinstance(error, OSError) and is_damage(error):
                db.discard()
            elif not db.reopen_if_replaced():
                self._teller.warn(f"The index in {db.folder} cannot be updated: {error}")
        else:
            return True
        return False


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(max(0, 5 - os.nice(0)))
    _Keeper(Path(sys.argv[1])).run()
