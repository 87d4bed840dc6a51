"""Follow the vault's files as they change."""

import os
import posixpath
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from curator.store.scan import NOT_SCANNED, TEMPLATES_CONFIG, is_indexed

EVERYTHING = frozenset({""})
_SWEEP_FROM = 2000  # changed paths; past it, one sweep is quicker and misses nothing
_SWEEP_SECONDS = 60  # for changes that raise no event, as on a network drive
_POLL_SECONDS = 2
# Linux needs a watch for each folder. Left to choose them, watchfiles would spend watches on
# `.git` and `node_modules`, and follow symbolic links out of the vault.
_BY_FOLDER = sys.platform == "linux"
_UNWATCHED = NOT_SCANNED - {posixpath.dirname(TEMPLATES_CONFIG)}


def changes(root: Path, warn: Callable[[str], None]) -> Iterator[frozenset[str]]:
    """Sets of changed paths. The first comes once watching has begun, and is everything.

    An empty set comes now and then, so that the caller can do other upkeep.
    """
    try:
        while root.is_dir():
            with suppress(FileNotFoundError):  # a folder went while the watches were being set
                yield from _until_folders_change(root)
        cause = "the vault's folder is gone"
    except (OSError, RuntimeError, UnicodeError) as error:
        cause = str(error)
    warn(
        f"The files cannot be watched ({cause}), so curator looks every {_POLL_SECONDS} s instead."
    )
    while True:
        yield EVERYTHING
        time.sleep(_POLL_SECONDS)


def _until_folders_change(root: Path) -> Iterator[frozenset[str]]:
    import watchfiles

    folders = _folders(root)
    events = watchfiles.watch(
        *folders,
        recursive=not _BY_FOLDER,
        watch_filter=None,
        debounce=200,
        step=30,
        rust_timeout=100,
        yield_on_timeout=True,
        raise_interrupt=False,
        ignore_permission_denied=True,
    )
    with closing(events):
        next(events)
        yield EVERYTHING
        if _folders(root) != folders:
            return
        swept = time.monotonic()
        for batch in events:
            files = {file for _, file in batch}
            if _BY_FOLDER and any(file in folders or _is_watchable(file) for file in files):
                return
            paths = frozenset(filter(None, (_relevant(root, file) for file in files)))
            overdue = time.monotonic() - swept > _SWEEP_SECONDS
            if overdue or len(files) > _SWEEP_FROM or TEMPLATES_CONFIG in paths:
                paths, swept = EVERYTHING, time.monotonic()
            yield paths


def _folders(root: Path) -> set[str]:
    """The folders to watch."""
    if not _BY_FOLDER:
        return {os.fspath(root)}
    found, pending = set(), [os.fspath(root)]
    while pending:
        found.add(folder := pending.pop())
        with suppress(OSError), os.scandir(folder) as entries:
            pending += (
                e.path
                for e in entries
                if e.is_dir(follow_symlinks=False) and e.name not in _UNWATCHED
            )
    return found


def _is_watchable(file: str) -> bool:
    is_folder = os.path.isdir(file) and not os.path.islink(file)
    return is_folder and os.path.basename(file) not in _UNWATCHED


def _relevant(root: Path, file: str) -> str | None:
    path = Path(os.path.relpath(file, root)).as_posix()
    if path == TEMPLATES_CONFIG:
        return path
    if path == "." or path.endswith(".tmp") or not NOT_SCANNED.isdisjoint(path.split("/")):
        return None
    return path if is_indexed(path) or not os.path.isfile(file) else None
