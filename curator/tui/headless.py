"""Drive the real app without a terminal, and take a picture of its screen."""

import asyncio
import io
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NamedTuple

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


class Driver:
    """Presses keys in a running app, and waits for all that follows from each."""

    def __init__(self, app: CuratorApp, pilot: Pilot[None]) -> None:
        self.app = app
        self.pilot = pilot

    async def press(self, *names: str) -> None:
        app = self.app
        for key in keys_from(names):
            if app.return_code is not None:
                return
            decided = len(app.entries)
            app.in_turn(partial(app.press, key))
            await self.settle()
            if len(app.entries) > decided:
                app.vault.detect()
                app.in_turn(app.reload)
                await self.settle()

    async def settle(self) -> None:
        """Wait until the app has nothing left to do."""
        await self.pilot.pause(0)
        while any(not worker.is_finished for worker in self.app.workers):
            await self.app.workers.wait_for_complete()
            await self.pilot.pause(0)
        for _ in range(2):  # a change of layout resizes panes, which then draw again
            await self.pilot.pause(0)

    @property
    def text(self) -> str:
        app = self.app
        width, height = app.size
        console = Console(width=width, height=height, file=io.StringIO(), record=True)
        with app._context():  # Textual can export its screen as a picture, but not as text
            behind = app._background_screens
            console.print(app.screen._compositor.render_update(full=True, screen_stack=behind))
        return "".join(f"{line.rstrip()}\n" for line in console.export_text().splitlines())

    @property
    def svg(self) -> str:
        """Without Rich's web font, so that opening it asks no server for anything."""
        svg = self.app.export_screenshot().replace("<svg ", '<svg xml:space="preserve" ', 1)
        return re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)


@asynccontextmanager
async def driven(
    vault: Vault, size: tuple[int, int] = (120, 40), follow: bool = False, **options: Any
) -> AsyncIterator[Driver]:
    """The app on a vault that is read and compared in full. `options` are the app's."""
    vault.refresh()
    vault.detect()
    app = CuratorApp(vault, follow=follow, **options)
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        yield driver


def snapshot(
    vault: Vault, keys: Sequence[str] = (), *, write: bool = False, **options: Any
) -> Snapshot:
    """The screen after some keys. Without `write`, they act on a copy of the vault."""
    if not write and not vault.read_only:
        # Copying a large vault is slow, so it waits until a key turns out to write.
        vault.read_only = _REHEARSAL
        try:
            if picture := asyncio.run(_take(vault, keys, options)):
                return picture
        finally:
            vault.read_only = ""
        with vault.copy() as copy:
            return snapshot(copy, keys, write=True, **options)
    picture = asyncio.run(_take(vault, keys, options))
    assert picture  # only a rehearsal gives up
    return picture


async def _take(vault: Vault, keys: Sequence[str], options: dict[str, Any]) -> Snapshot | None:
    async with driven(vault, **options) as driver:
        for key in keys:
            await driver.press(key)
            if _REHEARSAL in driver.app.last_message:
                return None
        return Snapshot(driver.text, driver.svg)
