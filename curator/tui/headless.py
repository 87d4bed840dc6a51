"""Drive the real app without a terminal, and take a picture of its screen."""

import asyncio
import io
import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from rich.console import Console
from textual.pilot import Pilot

from curator.tui.app import CuratorApp
from curator.tui.keys import key_named
from curator.vault import Vault

_TYPED = "type:"
_REHEARSAL = "this snapshot must not change the vault"


class Snapshot(NamedTuple):
    text: str
    svg: str


def keys_from(names: Iterable[str]) -> list[str]:
    """Key names, where `type:TEXT` stands for each of its characters."""
    return [
        key_named(key)
        for name in names
        for key in (name.removeprefix(_TYPED) if name.startswith(_TYPED) else [name])
    ]


def snapshot(
    vault: Vault,
    keys: Sequence[str] = (),
    *,
    size: tuple[int, int] = (120, 40),
    write: bool = False,
    **options: str | None,
) -> Snapshot:
    """`options` are `screen`, `theme` and `place`. Without `write`, keys act on a copy."""
    if write or vault.read_only:
        return asyncio.run(_run(vault, keys, size, options))
    vault.read_only = _REHEARSAL
    try:
        return asyncio.run(_run(vault, keys, size, options))
    except _WouldWrite:  # copying a large vault is slow, so it waits until a key needs it
        with vault.copy() as copy:
            return asyncio.run(_run(copy, keys, size, options))
    finally:
        vault.read_only = ""


class _WouldWrite(Exception):
    pass


async def _run(
    vault: Vault, keys: Sequence[str], size: tuple[int, int], options: dict[str, str | None]
) -> Snapshot:
    vault.refresh()
    vault.detect()
    app = CuratorApp(
        vault,
        place=options.get("place") or "",
        screen=options.get("screen"),
        theme=options.get("theme"),
        follow=False,
    )
    async with app.run_test(size=size) as pilot:
        await settle(pilot)
        for key in keys:
            decided = len(app.entries)
            app.in_turn(partial(app.press, key))
            await settle(pilot)
            if _REHEARSAL in app.last_message or not app.is_running:
                break
            if len(app.entries) > decided:
                vault.detect()
                app.in_turn(app.reload)
                await settle(pilot)
        picture = Snapshot(screen_text(app), _without_web_fonts(app.export_screenshot()))
    if _REHEARSAL in app.last_message:
        raise _WouldWrite
    return picture


async def settle(pilot: Pilot[None]) -> None:
    """Wait until the app has nothing left to do."""
    await pilot.pause(0)
    while any(not worker.is_finished for worker in pilot.app.workers):
        await pilot.app.workers.wait_for_complete()
        await pilot.pause(0)
    for _ in range(2):  # a change of layout resizes panes, which then draw again
        await pilot.pause(0)


def screen_text(app: CuratorApp) -> str:
    console = Console(width=app.size.width, height=app.size.height, file=io.StringIO(), record=True)
    with app._context():
        console.print(
            app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
        )
    return "".join(f"{line.rstrip()}\n" for line in console.export_text().splitlines())


def _without_web_fonts(svg: str) -> str:
    """So that opening a snapshot asks no server for anything."""
    return re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
