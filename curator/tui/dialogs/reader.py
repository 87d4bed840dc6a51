"""Something to read, and perhaps to say yes to: help, a plan, a refusal."""

from collections.abc import Callable
from itertools import islice

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from curator.tui.dialogs.base import Dialog, key_hints
from curator.tui.draw.text import Drawing, plain
from curator.tui.pane import Pane, Reaction

_ROWS = {
    "down": 1,
    "up": -1,
    "read_on": 8,
    "read_back": -8,
    "page_down": 16,
    "page_up": -16,
    "mark": 16,
    "first": -(10**9),
    "last": 5000,
}
_WIDEST = 110
_FRAME = (4, 3)  # columns and rows that the border, padding and hints take


class Reader(Dialog):
    def __init__(
        self,
        title: str,
        drawing: Drawing,
        yes: Callable[[], Reaction] | None = None,
        verb: str = "apply",
        *,
        explicit: bool = False,
    ) -> None:
        """An `explicit` yes takes `y`, which no habit presses."""
        super().__init__()
        self._heading, self._drawing, self._yes, self._verb = title, drawing, yes, verb
        self._yes_keys = ("y",) if explicit else ("enter", "y")
        self._pane = Pane()
        self._pane.show(drawing)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog reader") as box:
            box.border_title = Content(plain(self._heading).plain)
            box.styles.width = width = min(self.app.size.width, _WIDEST)
            rows = sum(1 for _ in islice(self._drawing(width - _FRAME[0]), self.app.size.height))
            box.styles.height = rows + _FRAME[1] + 1
            yield self._pane
            yes = [(self._yes_keys[0], self._verb)] if self._yes else []
            scroll = [("↑↓", "scroll: there is more")] * (rows + _FRAME[1] > self.app.size.height)
            yield key_hints(*yes, *scroll, ("esc", "cancel" if self._yes else "close"))

    async def take(self, key: str) -> None:
        action = self.curator.keymap.actions.get(key, "")
        if key in self._yes_keys:
            await self.close(self._yes)
        elif action in _ROWS:
            self._pane.scroll_rows(_ROWS[action])
        elif key == "n" or action in ("quit", "help", "back"):
            await self.close()
