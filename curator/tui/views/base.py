"""What every screen offers the app. A method `do_NAME` handles the action NAME."""

import re
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from msgspec import Struct
from rich.text import Text
from textual.containers import Container

from curator.model.errors import Refused
from curator.model.item import Item
from curator.model.note import SERVED, Page, State
from curator.model.plan import Entry
from curator.tui.bars import Hint
from curator.tui.draw import note as drawn
from curator.tui.draw.text import row
from curator.tui.pane import Pane, Reaction
from curator.vault import Vault

if TYPE_CHECKING:
    from curator.tui.app import CuratorApp

_REACTION_SECONDS = 0.8


class Focus(Struct):
    """What the operator is looking at, and what a decision would be about."""

    pages: list[Page]
    item: Item | None = None
    picked: int = 0
    beside: list[Page] = []  # also shown, and also to be unchanged
    options: dict[str, Any] = {}  # fields for an approval's Decision

    @property
    def page(self) -> Page:
        return self.pages[self.picked]

    @property
    def seen(self) -> dict[str, str]:
        shown = (*self.pages, *self.beside)
        return {
            page.note.path: page.text for page in shown if page.note.state is not State.UNREADABLE
        }


class View(Container):
    def __init__(self, vault: Vault, name: str) -> None:
        super().__init__(id=f"{name}-view", classes="view")
        self.vault = vault
        self.looking_at: Focus | None = None
        self.readers: list[Pane] = []  # the panes that show notes
        self.seen_when_marked: dict[str, str] = {}
        self._replaced_at = float("-inf")

    @property
    def curator(self) -> "CuratorApp":
        return cast("CuratorApp", self.app)

    def reload(self) -> None:
        """Show the vault as it is now, keeping the operator's place."""
        raise NotImplementedError

    def hints(self) -> list[Hint]:
        raise NotImplementedError

    def advice(self) -> Text:
        return row()

    def outlook(self) -> Text:
        """What the main key would write, for a terminal with a row to spare."""
        return row()

    def marked(self) -> list[Item]:
        return []

    def after(self, entry: Entry) -> None:
        """A decision was made, undone or redone."""
        self.reload()

    def catch_up(self) -> None:
        """Reload for a change that someone else made."""
        before = self.looking_at
        self.reload()
        if before and self.looking_at and before.seen != self.looking_at.seen:
            self.hold_keys()
            self.curator.say("What you were looking at was changed or removed on disk.", "warning")

    def hold_keys(self) -> None:
        """Refuse decisions for a moment: what is shown has changed, and not by a key."""
        self._replaced_at = time.monotonic()

    def require_focus(self) -> Focus:
        if self.looking_at is None:
            raise Refused("there is no note here")
        return self.looking_at

    def require_read(self) -> None:
        if time.monotonic() - self._replaced_at < _REACTION_SECONDS:
            raise Refused(
                "this changed just as you pressed the key, so nothing was done; look again"
            )

    def note_rows(
        self, page: Page, width: int, marks: re.Pattern[str] | None = None, said: str = ""
    ) -> Iterator[Text]:
        note = page.note
        resting = len(self.vault.impact(note.path, direct=True)) if note.state in SERVED else 0
        yield from drawn.trust(self.vault, note, width, resting)
        for problem in note.problems[:3]:
            yield from drawn.warning(f"Line {problem.line}: {problem.message}", width, "bad")
        if self.curator.shows_raw or note.state is State.UNREADABLE:
            yield from drawn.alerts(page, width)
            yield row()
            yield from drawn.raw(page.text, width)
        else:
            yield from drawn.reading(page, width, self.curator.keymap["raw"], marks, said)

    def do_read_on(self, direction: int = 1) -> None:
        for pane in self.readers:
            pane.scroll_rows(direction * max(pane.size.height // 2, 1))

    def do_read_back(self) -> None:
        self.do_read_on(-1)

    def do_next_pane(self) -> Reaction:
        return self.curator.next_view()
