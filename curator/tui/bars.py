"""The rows around a screen: tabs above; below, what just happened and which keys apply."""

from collections.abc import Callable, Iterator

from rich.text import Text
from textual.timer import Timer

from curator.model.found import Progress
from curator.tui.actions import ACTIONS, SCREENS
from curator.tui.draw.text import bar, fitted, plain, row, spread, wrapped
from curator.tui.pane import Pane, Reaction

TALL_FROM = 36  # rows
_PAUSE_SECONDS = 0.25
Hint = str | tuple[str, str]  # an action, or an action and the words for it here


class _Clickable(Pane):
    """One row whose parts each run an action."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._parts: list[tuple[int, int, str]] = []
        self.when_picked = self._run_part

    def _joined(self, parts: list[tuple[Text, str]]) -> Text:
        line, self._parts = row(), []
        for text, action in parts:
            self._parts.append((line.cell_len, line.cell_len + text.cell_len, action))
            line.append_text(text)
        return line

    def _run_part(self, x: int, _y: int, _double: bool) -> Reaction:
        action = next((action for start, end, action in self._parts if start <= x < end), "")
        return self.curator.perform(action) if action else None


class Tabs(_Clickable):
    def update(self, place: str, screen: str, counts: dict[str, int]) -> None:
        def draw(width: int) -> Iterator[Text]:
            gap = " " if width >= 100 else ""
            parts = [(plain(" curator  " if width >= 100 else "", "heading"), "")]
            for name in SCREENS:
                count = f" {counts[name]:,}" if counts.get(name) else ""
                key = self.curator.keymap[name]
                tab = row((f" {key} ", "muted"), name.title(), (f"{count} ", "heading"))
                if name == screen:
                    tab = plain(f"[{tab.plain[1:-1]}]", "tab")
                parts.append((row(tab, gap), name))
            tabs, where = self._joined(parts), plain(f"{place} ", "muted")
            where.truncate(max(width - tabs.cell_len - 1, 1), overflow="ellipsis")
            yield spread(tabs, where, width)

        self.show(draw)


class Keys(_Clickable):
    def update(self, hints: list[Hint]) -> None:
        """Shows as many of the hints as fit, and always the way to help."""

        def draw(width: int) -> Iterator[Text]:
            *wanted, help = map(self._hint, [*hints, "help"])
            room, parts = width - help[0].cell_len, []
            for part in wanted:
                if part[0].cell_len <= room:
                    room -= part[0].cell_len
                    parts.append(part)
            yield self._joined([*parts, help])

        self.show(draw)

    def _hint(self, hint: Hint) -> tuple[Text, str]:
        actions, label = (hint, ACTIONS[hint].label) if isinstance(hint, str) else hint
        keys = "".join(self.curator.keymap[action] for action in actions.split())
        return row(" ", (keys, "key"), f" {label} "), actions.split()[-1]


class Status(Pane):
    def __init__(self) -> None:
        super().__init__(id="status")
        self.message: Text | None = None  # until the next key
        self.advice = row()
        self.progress: Progress | None = None
        self._height = 1
        self._outlook: Callable[[], Text] = row
        self._pause: Timer | None = None
        self.show(self._draw_rows)

    def update(self, advice: Text, outlook: Callable[[], Text]) -> None:
        """Two rows, or one in a short terminal; a long message gets what it needs."""
        self._foresee(outlook)
        self.advice, (width, height) = advice, self.app.size
        needed = len(list(wrapped(self.message, width - 1, " "))) if self.message else 0
        rows = min(max(needed, 1 + (height >= TALL_FROM)), 4)
        if rows != self._height:
            self._height = self.styles.height = rows
        self.redraw()

    def _foresee(self, outlook: Callable[[], Text]) -> None:
        """The outlook takes a whole plan, so it waits until the keys pause."""

        def show() -> None:
            self._outlook = outlook
            self.redraw()

        if self._pause:
            self._pause.stop()
        self._outlook = row
        if self.app.is_headless:
            show()
        else:
            self._pause = self.set_timer(_PAUSE_SECONDS, show)

    def _draw_rows(self, width: int) -> Iterator[Text]:
        work = row()
        if (progress := self.progress) and progress.total:
            share = min(progress.done / progress.total, 1)
            work = row(
                (f"{progress.task} ", "muted"),
                bar(share, 10, "accent"),
                (f" {share:.0%} ", "muted"),
            )
        said = list(wrapped(self.message, width - 1, " ")) if self.message else []
        if not said and self._height > 1:
            said = [fitted(row(" ", self._outlook()), width)]
        lines = [*said, row(" ", self.advice)][: self._height]
        yield from lines[:-1]
        yield spread(lines[-1], work, width)
