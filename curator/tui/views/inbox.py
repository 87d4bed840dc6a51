"""The inbox: a note, and how approving would file it."""

from collections.abc import Iterator
from itertools import chain

from rich.text import Text

from curator.model.decision import Decision, Filing, Verb
from curator.model.item import Item
from curator.model.note import Page
from curator.tui import deciding
from curator.tui.bars import Hint
from curator.tui.dialogs.form import Field, Form
from curator.tui.draw.text import beside, fitted, plain, row
from curator.tui.pane import Pane, Reaction
from curator.tui.views.base import Focus
from curator.tui.views.queue import QueueView
from curator.vault import Vault


def _fields(filing: Filing) -> list[Field]:
    typed = {
        key: ", ".join(value) if isinstance(value, list) else value
        for key, value in filing.keys.items()
    }
    return [
        *(Field(key, value) for key, value in typed.items()),
        Field("destination", filing.destination),
    ]


class InboxView(QueueView):
    about_empty = "Notes that an agent writes into a folder named inbox appear here as they arrive."

    def __init__(self, vault: Vault) -> None:
        super().__init__(vault, "inbox")
        self._filing = Pane("filing", "framed")
        self._filing.when_picked = lambda x, y, double: self.do_file()

    def panes(self) -> list[Pane]:
        return [*self.readers, self._filing]

    def present(self, item: Item, *, same: bool) -> Focus:
        page, rivals = self.vault.page(item.notes[0]), self.find_rivals(item)
        self.use(2)
        self.readers[0].show(
            lambda width: chain(self.rival_rows(rivals, width), self.note_rows(page, width)),
            page.note.path,
            keep_place=same,
        )
        self._filing.show(lambda width: self._filing_rows(page, width), "Approving files it as")
        return Focus([page], item, beside=[self.vault.page(path) for _, path in rivals[:1]])

    def _filing_rows(self, page: Page, width: int) -> Iterator[Text]:
        cells = []
        for name, value, _ in _fields(self.vault.filing(page.note.path)):
            is_new = value and name != "destination" and not page.fields.get(name)
            shown = f"{value or '.'}/" if name == "destination" else value or "—"
            label = (f"{name:<12}", "muted")
            cells.append(
                row(
                    label,
                    (shown, "added" if is_new else "" if value else "muted"),
                    (" (new)" * bool(is_new), "muted"),
                )
            )
        if self._filing.size.height >= len(cells):
            return (fitted(cell, width) for cell in cells)
        return chain(
            beside([cells[:2], cells[2:4]], [width // 2 - 1] * 2, row(" ")),
            (fitted(cell, width) for cell in cells[4:]),
        )

    def own_hints(self) -> list[Hint]:
        return ["file"] if self.looking_at else []

    def advice(self) -> Text:
        if not (self.looking_at and self.looking_at.beside):
            return row()
        keys, other = self.curator.keymap, self.looking_at.beside[0].note.name
        return plain(
            f"{keys['supersede']} files this and retires {other} · {keys['merge']} merges "
            f"this into {other}",
            "muted",
        )

    def do_file(self) -> Reaction:
        focus = self.require_focus()
        note = focus.page.note
        filing = self.vault.filing(note.path)
        offered = {field.name: plain(field.value).plain for field in _fields(filing)}

        def approve(values: dict[str, str]) -> Reaction:
            changed = {name: value for name, value in values.items() if value != offered[name]}
            destination = changed.pop("destination", None)
            keys = {
                key: (
                    [part.strip() for part in value.split(",") if part.strip()]
                    if isinstance(filing.keys[key], list)
                    else value
                )
                or None
                for key, value in changed.items()
            }
            decision = Decision(
                Verb.APPROVE, (note.path,), keys=keys, destination=destination, seen=focus.seen
            )
            return deciding.carry_out(self.curator, decision)

        form = Form(
            "Approving files it as",
            _fields(filing),
            approve,
            verb="approve",
            complete=self.vault.completion,
            over=self._filing.region,
        )
        return self.curator.open(form)
