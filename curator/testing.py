"""Snapshot tests of your own vault, for pytest or any other runner."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from curator.model.diff import unified
from curator.tui.headless import snapshot
from curator.vault import Vault

UPDATE = "CURATOR_UPDATE_SNAPSHOTS"


def assert_snapshot(
    vault: str | os.PathLike[str],
    expected: str | os.PathLike[str],
    *,
    now: str,
    screen: str | None = None,
    keys: Sequence[str] = (),
    size: tuple[int, int] = (120, 40),
    theme: str = "dark",
) -> None:
    """Fail unless the app's screen, after `keys`, equals the text or `.svg` file `expected`.

    `now` is an ISO 8601 time with its zone. The vault is never changed. With the variable
    CURATOR_UPDATE_SNAPSHOTS set, the file is written instead.
    """
    __tracebackhide__ = True
    file, moment = Path(expected), datetime.fromisoformat(now)
    with Vault(vault, auto_refresh=False, clock=lambda: moment) as opened:
        opened.sign_as("operator")
        picture = snapshot(opened, keys, screen=screen, size=size, theme=theme)
    found = picture.svg if file.suffix == ".svg" else picture.text
    if os.environ.get(UPDATE):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(found.encode())
    elif not file.exists():
        raise AssertionError(f"{file} does not exist; set {UPDATE}=1 to write it.\n{picture.text}")
    elif (kept := file.read_text(encoding="utf-8")) != found:
        details = picture.text if file.suffix == ".svg" else unified(file.name, kept, found)
        raise AssertionError(f"The screen differs from {file}; {UPDATE}=1 accepts it.\n{details}")
