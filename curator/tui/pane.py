"""The one widget that shows text: it draws only the rows that are in view."""

from collections.abc import Awaitable, Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, cast

from rich.text import Text
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from curator.model.errors import Refused
from curator.tui.draw.text import Drawing, paragraph, plain

if TYPE_CHECKING:
    from curator.tui.app import CuratorApp

Reaction = Awaitable[None] | None
_WHEEL_ROWS = 3


class Pane(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.top = 0
        self.when_picked: Callable[[int, int, bool], Reaction] | None = None  # x, row, double click
        self.when_wheeled: Callable[[int], Reaction] = lambda step: self.scroll_rows(
            step * _WHEEL_ROWS
        )
        self._drawing: Drawing = lambda width: ()
        self._source: Iterator[Text] | None = None
        self._rows: list[Text] = []
        self.footnote = ""
        self._caption = self._footnote_shown = ""

    @property
    def curator(self) -> "CuratorApp":
        return cast("CuratorApp", self.app)

    def show(
        self, drawing: Drawing, caption: str | None = None, *, keep_place: bool = False
    ) -> None:
        self._drawing = drawing
        self.top *= keep_place
        if caption is not None and caption != self._caption:
            self._caption = caption
            self.border_title = Content(plain(caption).plain) if caption else None
        self.redraw()

    def redraw(self) -> None:
        self._source, self._rows = None, []
        self.refresh()

    def rows_to(self, count: int) -> list[Text]:
        """At least the first `count` rows, if there are that many."""
        if self._source is None:
            self._source = self._draw(self.size.width or 80)
        self._rows += islice(self._source, max(count - len(self._rows), 0))
        return self._rows

    def _draw(self, width: int) -> Iterator[Text]:
        try:
            yield from self._drawing(width)
        except Refused as refusal:
            yield from paragraph(str(refusal), width, "bad")

    def scroll_rows(self, rows: int) -> None:
        height, wanted = self.size.height, max(self.top + rows, 0)
        self.top = min(wanted, max(len(self.rows_to(wanted + height)) - height, 0))
        self.refresh()

    def reveal(self, line: int, margin: int = 0) -> None:
        self.top = max(min(self.top, line - margin), line + margin - self.size.height + 1, 0)
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        end = self.top + self.size.height
        arrows = "↑" * bool(self.top) + "↓" * (len(self.rows_to(end + 1)) > end)
        footnote = f"{arrows} more" if arrows else self.footnote
        if footnote != self._footnote_shown:
            self._footnote_shown = footnote
            self.border_subtitle = Content(plain(footnote).plain) if footnote else None
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, line = self.size.width, self.top + y
        rows = self.rows_to(line + 1)
        text = rows[line] if line < len(rows) else Text()
        console, base = self.curator.ink, self.rich_style
        if text.style and not text.spans:  # Rich leaves a base style to its caller in this case
            text = Text().append_text(text)
        return Strip(text.render(console)).adjust_cell_length(width).apply_style(base)

    def on_resize(self) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if pick := self.when_picked:
            at = event.get_content_offset_capture(self)
            self.curator.in_turn(lambda: pick(at.x, at.y + self.top, event.chain > 1))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.curator.in_turn(lambda: self.when_wheeled(1))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.curator.in_turn(lambda: self.when_wheeled(-1))
