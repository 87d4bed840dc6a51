"""Follow the vault's files as they change."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from curator.store.scan import NOT_SCANNED, TEMPLATES_CONFIG, is_indexed

EVERYTHING = frozenset({""})
_SWEEP_FROM = 2000  # changed paths; past it, one sweep is quicker and misses nothing
_POLL_SECONDS = 2


def changes(root: Path, warn: Callable[[str], None]) -> Iterator[frozenset[str]]:
    """Sets of changed paths. The first comes once watching has begun, and is everything.

    An empty set comes now and then, so that the caller can do other upkeep.
    """
    import watchfiles

    try:
        events = watchfiles.watch(
            root,
            watch_filter=None,
            debounce=200,
            step=30,
            rust_timeout=100,
            yield_on_timeout=True,
            raise_interrupt=False,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(events):
            paths = frozenset(filter(None, (_relevant(root, file) for _, file in batch)))
            everything = not number or len(paths) > _SWEEP_FROM or TEMPLATES_CONFIG in paths
            yield EVERYTHING if everything else paths
    except (OSError, RuntimeError) as error:
        warn(
            f"The files cannot be watched ({error}), so curator looks every "
            f"{_POLL_SECONDS} s instead."
        )
        yield EVERYTHING
        while True:
            time.sleep(_POLL_SECONDS)
            yield EVERYTHING


def _relevant(root: Path, file: str) -> str | None:
    path = Path(os.path.relpath(file, root)).as_posix()
    if path == TEMPLATES_CONFIG:
        return path
    if path == "." or path.endswith(".tmp") or not NOT_SCANNED.isdisjoint(path.split("/")):
        return None
    return path if is_indexed(path) or not os.path.isfile(file) else None
