"""The dashboard: what agents can trust, and what to check first."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from curator.model.decision import Decision, Verb
from curator.model.errors import Refused
from curator.model.item import Item
from curator.model.note import Page
from curator.model.stats import Stats
from curator.tui import finding
from curator.tui.bars import Hint
from curator.tui.draw.diff import plan_diff
from curator.tui.draw.note import raw, warning
from curator.tui.draw.text import plain, row
from curator.tui.item_list import ItemList
from curator.tui.pane import Pane, Reaction
from curator.tui.views.base import Focus
from curator.tui.views.charts import Charts
from curator.tui.views.queue import QueueView
from curator.vault import Vault


class DashboardView(QueueView):
    about_empty = "Notes past their freshness date, and files with problems, are listed here."

    def __init__(self, vault: Vault) -> None:
        super().__init__(vault, "dashboard", "stale")
        self._lists = {"stale": self.list, "problems": ItemList(vault, "problems", self.moved)}
        self._charts = Charts(self._open_bar)
        self._active: Pane = self.list
        self._counting = self._count_again = self._placed = False

    def compose(self) -> ComposeResult:
        yield self._charts
        with Container(id="checks"):
            yield Container(*self._lists.values(), id="lists")
            yield Container(*self.readers, classes="details")

    def reload(self) -> None:
        for each in self._lists.values():
            each.move()
        if not self._placed and any(each.total for each in self._lists.values()):
            self._placed = True
            self._activate(next(each for each in self._lists.values() if each.total))
        super().reload()
        self._count()

    def _count(self) -> None:
        """On a thread, and one count at a time, so that keys never wait for the figures."""
        self._count_again = self._counting
        if not self._counting:
            self._counting = True
            self.run_worker(self._count_on_thread, thread=True)

    def _count_on_thread(self) -> None:
        stats = None
        with suppress(Refused), self.vault.on_this_thread():
            stats = self.vault.stats()
        self.curator.in_turn(partial(self._counted, stats))

    def _counted(self, stats: Stats | None) -> None:
        self._counting, self._charts.stats = False, stats or self._charts.stats
        self._charts.redraw()
        if self._count_again:
            self._count()

    def present(self, item: Item, *, same: bool) -> Focus:
        page = self.vault.page(item.notes[0])
        self.readers[0].show(partial(self._details, item, page), page.note.path, keep_place=same)
        return Focus([page], item)

    def _details(self, item: Item, page: Page, width: int) -> Iterator[Text]:
        yield from warning(item.reason, width)
        if item.queue != "problems":
            yield from self.note_rows(page, width)
            return
        if _has_repair(page):
            yield from plan_diff(self.vault.plan(Decision(Verb.APPROVE, (item.id,))), width)
        yield row()
        yield from raw(page.text, width)

    def _activate(self, pane: Pane) -> None:
        self._active = pane
        self.list = pane if isinstance(pane, ItemList) else self.list
        for each in (self._charts, *self._lists.values()):
            each.set_class(each is pane, "active")
            each.set_class(each is self.list, "chosen")
            each.redraw()
        self.set_class(self._in_charts, "in-charts")

    @property
    def _in_charts(self) -> bool:
        return self._active is self._charts

    def moved(self, clicked: ItemList) -> Reaction:
        self._activate(clicked)
        return super().moved(clicked)

    def require_focus(self) -> Focus:
        if self._in_charts:
            raise Refused(
                f"that needs a note; {self.curator.keymap['next_pane']} goes to the lists"
            )
        return super().require_focus()

    def hints(self) -> list[Hint]:
        if self._in_charts:
            return [
                ("left up down right", "move"),
                ("open", "list its notes"),
                ("next_pane", "stale"),
                "tidy",
                "history",
                "quit",
            ]
        tab = ("next_pane", "problems" if self.list.queue == "stale" else "charts")
        hints = super().hints()
        if (
            self.looking_at
            and self.list.queue == "problems"
            and not _has_repair(self.looking_at.page)
        ):
            hints = ["edit", *(hint for hint in hints[1:] if hint != "edit")]
        return [tab, *hints]

    def advice(self) -> Text:
        spot = self._charts.spot if self._in_charts else None
        return plain(spot.cell.about if spot else "", "muted")

    def do_next_pane(self) -> None:
        order = [*self._lists.values(), self._charts]
        self._activate(order[(order.index(self._active) + 1) % len(order)])
        super().reload()

    def _step(self, step: int) -> None:
        if self._in_charts:
            self._charts.step(0, step)
        else:
            super()._step(step)

    def do_right(self, step: int = 1) -> None:
        if self._in_charts:
            self._charts.step(step, 0)
        else:
            self._activate(self._charts)

    def do_left(self) -> None:
        self.do_right(-1)

    def do_open(self) -> Reaction:
        return self._open_bar() if self._in_charts else super().do_open()

    def _open_bar(self) -> Reaction:
        if (spot := self._charts.spot) is None:
            return None
        if spot.cell.action in self._lists:
            return self.moved(self._lists[spot.cell.action])
        if spot.cell.action:
            return self.curator.perform(spot.cell.action)
        return finding.pick_note(
            self.curator, spot.cell.about, self.curator.explore, f"{spot.cell.query} "
        )


def _has_repair(page: Page) -> bool:
    return any(problem.repairable for problem in page.note.problems)
