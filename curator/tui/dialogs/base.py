"""What all dialogs share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from textual import events
from textual.screen import ModalScreen
from textual.widgets import Input

from curator.tui.draw.text import plain, row
from curator.tui.pane import Pane, Reaction

if TYPE_CHECKING:
    from curator.tui.app import CuratorApp


class Dialog(ModalScreen[None]):
    """The app hands it each key and waits, so that keys typed ahead keep their order."""

    @property
    def curator(self) -> "CuratorApp":
        return cast("CuratorApp", self.app)

    async def take(self, key: str) -> None:
        """Handle any key but Escape, which always closes."""
        raise NotImplementedError

    def type_text(self, text: str) -> None:
        """Take typed or pasted text, if the dialog has a place for it."""

    async def close(self, then: Callable[[], Reaction] | None = None) -> None:
        curator = self.curator
        await curator.pop_screen()
        if then:
            await curator.attempt(then)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.curator.in_turn(lambda: self.close() if self.is_current else None)

    async def edit(self, field: Input, key: str) -> None:
        """Apply a key to a field at once, not through the field's own queue."""
        if len(key) == 1 or key == "space":
            self.type_text(" " if key == "space" else key)
        elif (bound := self.active_bindings.get(key)) and bound.node is field:
            await field.run_action(bound.binding.action)


def insert(field: Input, text: str) -> None:
    field.replace(plain(text).plain, *field.selection)


def key_hints(*hints: tuple[str, str]) -> Pane:
    pane = Pane(classes="hints")
    pane.show(
        lambda width: [row(*(row((key, "key"), (f" {words}  ", "muted")) for key, words in hints))]
    )
    return pane
