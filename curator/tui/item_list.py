"""A queue as a list. It holds only the rows in view, so its length makes no difference."""

from collections.abc import Callable, Iterator

from rich.text import Text

from curator.model.item import Item
from curator.tui.draw.text import fitted, paragraph, plain, row, spread
from curator.tui.pane import Pane, Reaction
from curator.vault import Vault

_ONE_ROW_FROM = 60  # cells; a narrower list gives each item two rows
_REASON_FROM = 45
_KIND_WORDS = {"new": "", "note": "", "contradiction": "", "stale": "", "problem": ""}


class ItemList(Pane):
    def __init__(self, vault: Vault, queue: str, moved: Callable[["ItemList"], Reaction]) -> None:
        super().__init__(id=queue, classes="framed list")
        self.vault, self.queue = vault, queue
        self.matching, self.everything = "", False
        self.marks: dict[str, Item] = {}
        self.current: Item | None = None
        self.total = self.cursor = 0
        self._first = 0
        self._moved = moved
        self.when_picked = lambda x, y, double: self._go(
            self._first + y // self._rows_each - self.cursor
        )
        self.when_wheeled = self._go

    @property
    def _rows_each(self) -> int:
        return 1 if self.size.width >= _ONE_ROW_FROM or self.size.height < 8 else 2

    @property
    def page(self) -> int:
        return max(self.size.height // self._rows_each, 1)

    def _go(self, step: int) -> Reaction:
        self.move(step)
        return self._moved(self)

    def window(self, start: int = 0, count: int = -1) -> list[Item]:
        vault = self.vault
        return vault.consult(
            lambda: vault.view(
                self.queue, everything=self.everything, matching=self.matching
            ).window(start, count)
        )

    def move(self, step: int = 0, *, to: Item | None = None) -> None:
        """Stay on the current item wherever it now is, or on the next if it is gone; then step."""

        def locate() -> None:
            queue = self.vault.view(self.queue, everything=self.everything, matching=self.matching)
            anchor = to or self.current
            self.total = len(queue)
            position = (queue.position_of(anchor) if anchor else 0) + step
            self.cursor = max(min(position, self.total - 1), 0)
            self.current = next(iter(queue.window(self.cursor, 1)), None)

        self.vault.consult(locate)
        caption = self.queue.title() + (
            f" {self.cursor + 1:,}/{self.total:,}" if self.total else ""
        )
        notes = (
            self.marks and f"{len(self.marks):,} marked",
            self.everything and "all",
            self.matching,
        )
        self.footnote = " · ".join(str(note) for note in notes if note)
        self.show(self._draw_rows, caption)

    def _draw_rows(self, width: int) -> Iterator[Text]:
        if not self.total:
            yield from paragraph(
                "Nothing matches." if self.matching else "Nothing here.", width, "muted"
            )
            return
        page = self.page
        self._first = max(
            min(self._first, self.cursor, self.total - page), self.cursor - page + 1, 0
        )
        for item in self.window(self._first, page):
            yield from self._draw_item(item, width)

    def _draw_item(self, item: Item, width: int) -> Iterator[Text]:
        is_current = self.current is not None and item.id == self.current.id
        is_active = is_current and self.has_class("active")
        edge = plain("▌" if is_current else " ", "accent" if is_active else "muted")
        mark = plain("✓ " if item.id in self.marks else "", "good")
        title = row(mark, (item.title, "bold" if is_current else ""))
        snoozed = "snoozed" if item.snoozed_until > self.vault.clock().timestamp() else ""
        kind = _KIND_WORDS.get(item.kind, item.kind.replace("-", " "))
        why = " · ".join(
            filter(None, (snoozed, "" if item.reason.startswith(kind) else kind, item.reason))
        )
        reason = plain(why, "muted")
        if self._rows_each == 1:
            reason.truncate(max(width * 2 // 5, width - title.cell_len - 4), overflow="ellipsis")
            lines = [spread(title, reason if width >= _REASON_FROM else row(), width - 1)]
        else:
            lines = [fitted(title, width - 1), fitted(row("  ", reason), width - 1)]
        for line in lines:
            line = row(edge, line)
            if is_active:
                line.stylize("selected")
            yield line
