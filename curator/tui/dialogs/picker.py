"""Type to narrow a list, and pick from it: search, the palette, history, themes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input

from curator.model.errors import Refused
from curator.model.words import fold
from curator.tui.dialogs.base import Dialog, insert, key_hints
from curator.tui.draw.text import paragraph, plain, row, spread
from curator.tui.pane import Pane, Reaction

_STEPS = {
    "down": 1,
    "ctrl+n": 1,
    "tab": 1,
    "up": -1,
    "ctrl+p": -1,
    "shift+tab": -1,
    "pagedown": 10,
    "pageup": -10,
}


class Choice(NamedTuple):
    label: Text
    detail: str
    chosen: Callable[[], Reaction]


def among(choices: list[Choice]) -> Callable[[str], list[Choice]]:
    """A finder for a fixed list: those with every typed word, the ones that start so first."""

    def find(query: str) -> list[Choice]:
        words = fold(query).split()
        found = [
            c for c in choices if all(word in fold(f"{c.label.plain} {c.detail}") for word in words)
        ]
        return sorted(
            found, key=lambda choice: not fold(choice.label.plain).startswith(fold(query))
        )

    return find


class Picker(Dialog):
    def __init__(
        self,
        title: str,
        find: Callable[[str], list[Choice]],
        *,
        query: str = "",
        verb: str = "choose",
        tip: str = "",
    ) -> None:
        super().__init__()
        self._heading, self._find, self._verb, self._tip = title, find, verb, tip
        self._field = Input(plain(query).plain, placeholder="Type to narrow", select_on_focus=False)
        self._field.cursor_blink = False
        self._list = Pane(classes="choices")
        self._list.when_picked = lambda x, y, double: self._choose(self._first + y)
        self._list.when_wheeled = self._step
        self._choices: list[Choice] = []
        self._found_for: str | None = None
        self._fault = ""
        self._cursor = 0
        self._first: int = 0

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog picker") as box:
            box.border_title = Content(plain(self._heading).plain)
            yield self._field
            yield self._list
            yield key_hints(("↑↓", "move"), ("enter", self._verb), ("esc", "close"))

    def on_mount(self) -> None:
        self.set_focus(self._field)
        self._field.cursor_position = len(self._field.value)
        self._list.show(self._draw)

    def _current(self) -> list[Choice]:
        """Found when first needed, so that letters typed ahead cost one search between them."""
        if self._found_for != self._field.value:
            self._found_for, self._cursor, self._fault = self._field.value, 0, ""
            try:
                self._choices = self._find(self._field.value)
            except Refused as refusal:
                self._choices, self._fault = [], str(refusal)
        return self._choices

    async def take(self, key: str) -> None:
        if key == "enter":
            self._current()
            await self._choose(self._cursor)
        elif key in _STEPS:
            self._step(_STEPS[key])
        else:
            await self.edit(self._field, key)
            self._list.redraw()

    def type_text(self, text: str) -> None:
        insert(self._field, text)
        self._list.redraw()

    def _step(self, step: int) -> None:
        last = len(self._current()) - 1
        self._cursor = max(min(self._cursor + step, last), 0)
        self._list.redraw()

    async def _choose(self, position: int) -> None:
        if 0 <= position < len(self._choices) and self.is_current:
            await self.close(self._choices[position].chosen)

    def _draw(self, width: int) -> Iterator[Text]:
        choices, height = self._current(), self._list.size.height
        if not choices:
            nothing = "Nothing matches." if self._field.value.strip() else ""
            yield from paragraph(
                "\n\n".join(filter(None, (self._fault or nothing, self._tip))), width, "muted"
            )
        self._first = max(min(self._first, self._cursor), self._cursor - height + 1)
        for position, choice in enumerate(choices[self._first : self._first + height], self._first):
            detail, is_current = plain(choice.detail, "muted"), position == self._cursor
            detail.truncate(max(width // 3, width - choice.label.cell_len - 4), overflow="ellipsis")
            line = row(
                ("▌" if is_current else " ", "accent"), spread(choice.label, detail, width - 1)
            )
            line.stylize("selected" if is_current else "")
            yield line
