"""The one widget that shows text: it draws only the rows that are in view."""

from collections.abc import Awaitable, Callable, Iterator
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, cast

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from curator.model.errors import Refused
from curator.tui.draw.text import Drawing, paragraph, plain, row

if TYPE_CHECKING:
    from curator.tui.app import CuratorApp

Reaction = Awaitable[None] | None
_WHEEL_ROWS = 3


def _with_spans(text: Text) -> Text:
    """Rich neither compares a row's base style nor, alone, renders it."""
    return row(text) if text.style else text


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
        self._caption = ""
        self._labels: tuple[str, ...] = ("", "")
        self._painted: list[Text] = []
        self._canvas = 0, Style()

    @property
    def curator(self) -> "CuratorApp":
        return cast("CuratorApp", self.app)

    def show(
        self, drawing: Drawing, caption: str | None = None, *, keep_place: bool = False
    ) -> None:
        self._drawing = drawing
        self.top *= keep_place
        self._caption = self._caption if caption is None else caption
        self.redraw()

    def redraw(self) -> None:
        """Draw again once the keys typed so far are handled, and repaint the rows that differ."""
        self._source, self._rows = None, []
        self.check_idle()

    def on_idle(self) -> None:
        width, height = self.size
        if not width or not self.is_on_screen:
            return
        rows = self.rows_to(self.top + height + 1)
        in_view = rows[self.top : self.top + height]
        pairs = enumerate(zip_longest(in_view, self._painted))
        changed = [Region(0, y, width, 1) for y, (new, old) in pairs if new != old]
        self._painted = in_view
        if changed:
            self.refresh(*changed)
        arrows = "↑" * bool(self.top) + "↓" * (len(rows) > self.top + height)
        self._label(self._caption, f"{arrows} more" if arrows else self.footnote)

    def _label(self, *labels: str) -> None:
        if labels != self._labels:
            self._labels = labels
            title, subtitle = (Content(plain(text).plain) if text else None for text in labels)
            self.border_title, self.border_subtitle = title, subtitle

    def rows_to(self, count: int) -> list[Text]:
        """At least the first `count` rows, if there are that many."""
        if self._source is None:
            self._source = self._draw(self.size.width or 80)
        self._rows += islice(self._source, max(count - len(self._rows), 0))
        return self._rows

    def _draw(self, width: int) -> Iterator[Text]:
        try:
            yield from map(_with_spans, self._drawing(width))
        except Refused as refusal:
            yield from paragraph(str(refusal), width, "bad")

    def scroll_rows(self, rows: int) -> None:
        height, wanted = self.size.height, max(self.top + rows, 0)
        self.top = min(wanted, max(len(self.rows_to(wanted + height)) - height, 0))
        self.check_idle()

    def reveal(self, line: int, margin: int = 0) -> None:
        self.top = max(min(self.top, line - margin), line + margin - self.size.height + 1, 0)
        self.check_idle()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._canvas = self.size.width, self.rich_style  # each is slow to ask for
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        (width, base), line = self._canvas, self.top + y
        rows = self.rows_to(line + 1)
        segments = rows[line].render(self.curator.ink) if line < len(rows) else ()
        return Strip(Segment.apply_style(segments, base)).adjust_cell_length(width, base)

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
