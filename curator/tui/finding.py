"""Find a note by searching."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from curator.model.found import Hit
from curator.model.graph import Node
from curator.model.note import SERVED
from curator.tui.dialogs.picker import Choice, Picker
from curator.tui.draw.note import short_name, state_sign
from curator.tui.draw.text import row
from curator.tui.pane import Reaction

if TYPE_CHECKING:
    from curator.tui.app import CuratorApp

_MOST = 200
_TIP = (
    "Type words, and add filters:\n"
    "  state:inbox   type:fact   tag:TAG   domain:NAME   entity:NAME\n"
    "  by:AGENT   confidence:<0.4   is:stale   is:unreviewed"
)


def pick_note(
    app: "CuratorApp", title: str, then: Callable[[str], Reaction], query: str = "", near: str = ""
) -> Reaction:
    """Until something is typed, it offers the served neighbours of the note `near`."""

    def find(typed: str) -> list[Choice]:
        found: Sequence[Hit | Node] = app.vault.search(typed, _MOST)
        if near and not typed.strip():
            nodes = app.vault.neighbours(near).nodes
            found = [node for node in nodes if node.path != near and node.state in SERVED][:_MOST]
        return [
            Choice(
                row(state_sign(note.state), " ", note.title),
                f"{note.state} · {short_name(note.path)}",
                partial(then, note.path),
            )
            for note in found
        ]

    return app.open(Picker(title, find, query=query, tip=_TIP))
