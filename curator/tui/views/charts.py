"""The charts as a pane whose bars can be walked and opened."""

from collections.abc import Callable, Iterator

from rich.cells import cell_len
from rich.text import Text

from curator.model.stats import Stats
from curator.tui.draw.charts import Spot, laid_out
from curator.tui.draw.text import plain, row
from curator.tui.pane import Pane, Reaction


class Charts(Pane):
    def __init__(self, opened: Callable[[], Reaction]) -> None:
        super().__init__("charts", "framed")
        self.stats: Stats | None = None
        self._opened = opened
        self._spots: list[Spot] = []
        self._cursor = 0
        self.when_picked = self._clicked
        self.show(self._draw_rows, "What your agents can trust")

    @property
    def spot(self) -> Spot | None:
        self.rows_to(1)
        return self._spots[min(self._cursor, len(self._spots) - 1)] if self._spots else None

    def _draw_rows(self, width: int) -> Iterator[Text]:
        if self.stats is None:
            yield plain("Counting…", "muted")
            return
        rows, self._spots = laid_out(self.stats, width - 1)
        spot = self._spots[min(self._cursor, len(self._spots) - 1)]
        for y, line in enumerate(rows):
            line = row(" ", line)
            if y == spot.y and self.has_class("active"):
                at = next(i for i in range(len(line)) if cell_len(line.plain[:i]) >= spot.x)
                line = row(line[:at], ("▌", "accent"), line[at + 1 :])
                line.stylize("selected", at, at + 1 + len(spot.cell.text))
            yield line

    def step(self, across: int, down: int) -> None:
        """Move to the nearest bar in a direction."""
        if (here := self.spot) is None:
            return

        def distance(spot: Spot) -> int:
            x, y = abs(spot.x - here.x), abs(spot.y - here.y)
            return x + 100 * y if across else y + (x > 30) * 100 + x // 10

        ahead = [
            s for s in self._spots if (s.x - here.x) * across > 12 or (s.y - here.y) * down > 0
        ]
        if ahead:
            nearest = min(ahead, key=distance)
            self._cursor = self._spots.index(nearest)
            self.redraw()
            self.reveal(nearest.y, margin=2)

    def _clicked(self, x: int, y: int, _double: bool) -> Reaction:
        for position, spot in enumerate(self._spots):
            if spot.y == y and spot.x < x <= spot.x + spot.cell.text.cell_len:
                self._cursor = position
                return self._opened()
        return None
