"""A list of items beside the current one's details: the base of every screen but the graph."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from curator.model.errors import Refused
from curator.model.item import Item
from curator.model.plan import Entry
from curator.tui.bars import Hint
from curator.tui.dialogs.form import Field, Form
from curator.tui.dialogs.reader import Reader
from curator.tui.draw.text import Drawing, paragraph, plain, row, wrapped
from curator.tui.item_list import ItemList
from curator.tui.pane import Pane, Reaction
from curator.tui.views.base import Focus, View
from curator.vault import Vault

# Where a verb's usual word would mislead.
_VERB_WORDS = {
    ("replaced", "approve"): "finish replacing",
    ("replaced", "reject"): "withdraw the claim",
    ("flagged", "approve"): "still holds",
    ("changed", "approve"): "accept the change",
    ("banner", "approve"): "remove the banner",
    ("skill-request", "approve"): "grant",
    ("skill-request", "reject"): "deny",
    ("recurring-exception", "approve"): "draft a delta",
    ("recurring-exception", "dismiss"): "leave it",
    ("outcome-due", "approve"): "record the outcome",
    ("problem", "approve"): "repair",
}


class QueueView(View):
    about_empty = ""  # how items get here

    def __init__(self, vault: Vault, name: str, queue: str | None = None) -> None:
        super().__init__(vault, name)
        self.list = ItemList(vault, queue or name, self.moved)
        self.list.add_class("active")
        self.readers = [Pane(classes="framed reader")]
        self._decided: dict[int, Item] = {}  # where the cursor was, by journal entry
        self._awaited: Item | None = None

    def compose(self) -> ComposeResult:
        yield self.list
        yield Container(*self.panes(), classes="details")

    def panes(self) -> list[Pane]:
        return self.readers

    def present(self, item: Item, *, same: bool) -> Focus:
        """Fill the panes. `same` says that the item was showing before."""
        raise NotImplementedError

    def moved(self, _list: ItemList) -> Reaction:
        self._show_current()
        self.curator.update_bars()
        return None

    def reload(self) -> None:
        self.list.move()
        self._show_current()

    def _show_current(self) -> None:
        item, before = self.list.current, self.looking_at and self.looking_at.item
        try:
            if item:
                self.looking_at = self.present(item, same=bool(before and before.id == item.id))
            else:
                self.show_only(self._nothing_to_do)
        except Refused as refusal:
            message = str(refusal)
            self.show_only(lambda width: paragraph(message, width, "warning"))

    def show_only(self, drawing: Drawing) -> None:
        self.looking_at = None
        self.use(1)
        self.readers[0].show(drawing, "")

    def use(self, count: int) -> None:
        """Show the first `count` panes, and hide the rest."""
        for position, pane in enumerate(self.panes()):
            if pane.display != (position < count):
                pane.display = position < count

    def _nothing_to_do(self, width: int) -> Iterator[Text]:
        yield row()
        if self.list.matching:
            yield from paragraph(
                f"No item matches. {self.curator.keymap['back']} drops the filter.", width
            )
            return
        yield from self.curator.what_next(f"Nothing waits in {self.list.queue.title()}.", width)
        yield row()
        yield from paragraph(self.about_empty, width, "muted")

    def find_rivals(self, item: Item) -> list[tuple[Item, str]]:
        """The conflicts of an item's note, each with the other note's path."""
        conflicts = self.vault.items_about(item.notes[0])
        pairs = [c for c in conflicts if c.kind in ("contradiction", "duplicate", "similar")]
        return [(pair, pair.notes[pair.notes[0] == item.notes[0]]) for pair in pairs]

    def rival_rows(self, rivals: list[tuple[Item, str]], width: int) -> Iterator[Text]:
        for pair, path in rivals[:3]:
            verb = {"contradiction": "Contradicts", "duplicate": "Duplicates"}.get(
                pair.kind, "Resembles"
            )
            other = self.vault.note(path)
            said = pair.sentences[pair.notes.index(path)] if pair.sentences else other.title
            yield from wrapped(
                row((f"{verb} {other.name}: ", "warning"), f"“{said}”"),
                width,
                plain("! ", "warning"),
            )

    def verb_hints(self) -> list[Hint]:
        item = self.list.current
        if not item:
            return []
        verbs = [verb.value for verb in item.verbs]
        if item.kind in ("new", "note") and not (self.looking_at and self.looking_at.beside):
            verbs = [verb for verb in verbs if verb not in ("supersede", "merge")]
        return [
            (verb, _VERB_WORDS[item.kind, verb]) if (item.kind, verb) in _VERB_WORDS else verb
            for verb in verbs
        ]

    def own_hints(self) -> list[Hint]:
        return []

    def hints(self) -> list[Hint]:
        verbs = self.verb_hints()
        general: list[Hint] = [("open", "read"), "edit", "mark", "explore", "raw"] if verbs else []
        return [
            *verbs[:-1],
            "undo",
            *self.own_hints(),
            *verbs[-1:],
            "search",
            *general,
            "palette",
            "quit",
        ]

    def marked(self) -> list[Item]:
        return list(self.list.marks.values())

    def after(self, entry: Entry) -> None:
        self.list.marks.clear()
        self.seen_when_marked.clear()
        self._awaited = None
        if entry.plan.verb == "undo":  # back to what was being decided
            self._awaited = self._decided.get(entry.plan.target or 0)
            self.list.current = self._awaited or self.list.current
        elif self.list.current and not entry.plan.target:
            self._decided[entry.id] = self.list.current
        self.reload()

    def catch_up(self) -> None:
        """After an undo, a detected conflict is back only once it has been detected again."""
        awaited, current = self._awaited, self.list.current
        if awaited and not (current and current.id == awaited.id):
            with suppress(Refused):
                if any(item.id == awaited.id for item in self.vault.items_about(awaited.notes[0])):
                    self.list.current, self._awaited = awaited, None
                    self.reload()
                    self.hold_keys()
                    return
        super().catch_up()

    def _step(self, step: int) -> None:
        self._awaited = None
        self.list.move(step)
        self._show_current()

    def do_down(self) -> None:
        self._step(1)

    def do_up(self) -> None:
        self._step(-1)

    def do_page_down(self) -> None:
        self._step(self.list.page)

    def do_page_up(self) -> None:
        self._step(-self.list.page)

    def do_first(self) -> None:
        self._step(-self.list.total)

    def do_last(self) -> None:
        self._step(self.list.total)

    def do_open(self) -> Reaction:
        page = self.require_focus().page
        return self.curator.open(Reader(page.note.path, partial(self.note_rows, page)))

    def do_mark(self) -> None:
        if (item := self.list.current) and not self.list.marks.pop(item.id, None):
            self.list.marks[item.id] = item
            self.seen_when_marked |= self.looking_at.seen if self.looking_at else {}
        self._step(1)

    def do_mark_all(self) -> None:
        every = {item.id: item for item in self.list.window()}
        self.list.marks = {} if self.list.marks.keys() == every.keys() else every
        self.list.move()

    def do_back(self) -> None:
        if not self.list.marks:
            self.list.matching = ""
        self.list.marks.clear()
        self.reload()

    def do_everything(self) -> None:
        self.list.everything = not self.list.everything
        shown = "shown" if self.list.everything else "hidden"
        self.curator.say(f"Snoozed items and possible conflicts are {shown}.")
        self.reload()

    def do_filter(self) -> Reaction:
        def narrow(values: dict[str, str]) -> None:
            self.vault.view(self.list.queue, matching=values["filter"])  # refuses a bad one
            self.list.matching = values["filter"]
            self.list.marks.clear()
            self.reload()

        field = Field("filter", self.list.matching, "words, by:AGENT, tag:TAG, confidence:<0.4 …")
        return self.curator.open(Form(f"Filter {self.list.queue.title()}", [field], narrow))
