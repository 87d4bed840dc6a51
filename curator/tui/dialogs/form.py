"""A few fields to fill in, with completion."""

from collections.abc import Callable
from inspect import isawaitable
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.geometry import Region
from textual.widgets import Input, Label
from textual.widgets.input import Selection

from curator.model.errors import Changed, Refused
from curator.tui.dialogs.base import Dialog, insert, key_hints
from curator.tui.draw.text import paragraph, plain
from curator.tui.pane import Pane, Reaction


class Field(NamedTuple):
    name: str
    value: str = ""
    placeholder: str = ""


class Form(Dialog):
    def __init__(
        self,
        title: str,
        fields: list[Field],
        submit: Callable[[dict[str, str]], Reaction],
        *,
        verb: str = "done",
        complete: Callable[[str, str], str | None] | None = None,
        over: Region | None = None,
        fault: str = "",
    ) -> None:
        """`complete` gets a field's name and the start of a value. `over` is a pane to cover."""
        super().__init__(classes="in-place" if over else None)
        self._heading, self._submit, self._verb = title, submit, verb
        self._complete, self._over = complete, over
        self._fault = fault
        self._inputs = [
            Input(
                plain(field.value).plain, field.placeholder, name=field.name, select_on_focus=False
            )
            for field in fields
        ]

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog form") as box:
            box.border_title = Content(plain(self._heading).plain)
            if over := self._over:
                box.styles.width = over.width
                box.styles.offset = (
                    over.x,
                    min(over.y, over.bottom - len(self._inputs) - 3 - 2 * bool(self._fault)),
                )
            for field in self._inputs:
                field.cursor_blink = False
                with Horizontal():
                    yield Label(str(field.name).replace("_", " "), markup=False)
                    yield field
            if self._fault:
                yield (fault := Pane(classes="fault"))
                fault.show(lambda width: paragraph(self._fault, width, "bad"))
            hints = [("tab", "next")] * (len(self._inputs) > 1) + [("→", "complete")] * bool(
                self._complete
            )
            yield key_hints(("enter", self._verb), *hints, ("esc", "cancel"))

    def on_mount(self) -> None:
        self._enter(0)

    @property
    def _field(self) -> Input:
        return self.focused if isinstance(self.focused, Input) else self._inputs[0]

    def _enter(self, position: int) -> None:
        field = self._inputs[position % len(self._inputs)]
        self.set_focus(field, scroll_visible=False)
        field.cursor_position = len(field.value)

    async def take(self, key: str) -> None:
        if key == "enter":
            values = {str(field.name): field.value.strip() for field in self._inputs}
            await self.close(lambda: self._hand_in(values))
        elif key in ("tab", "down", "shift+tab", "up"):
            self._enter(self._inputs.index(self._field) + (1 if key in ("tab", "down") else -1))
        else:
            await self.edit(self._field, key)

    async def _hand_in(self, values: dict[str, str]) -> None:
        """A refusal brings the form back, with what was typed."""
        try:
            if isawaitable(reaction := self._submit(values)):
                await reaction
        except Changed:
            raise
        except Refused as refusal:
            if self.curator.vault.read_only:
                raise
            fields = [Field(str(i.name), i.value, i.placeholder) for i in self._inputs]
            again = Form(
                self._heading,
                fields,
                self._submit,
                verb=self._verb,
                complete=self._complete,
                over=self._over,
                fault=str(refusal),
            )
            await self.curator.open(again)

    def type_text(self, text: str) -> None:
        """A completion is put in selected, so that typing on replaces it and → accepts it."""
        field = self._field
        insert(field, text)
        start = field.value.rpartition(",")[2].lstrip()
        whole = (
            self._complete(str(field.name), start)
            if self._complete and start and field.cursor_at_end
            else None
        )
        if whole:
            typed = len(field.value)
            insert(field, whole[len(start) :])
            field.selection = Selection(typed, len(field.value))
