"""Find a note by searching."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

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
    app: "CuratorApp", title: str, then: Callable[[str], Reaction], query: str = ""
) -> Reaction:
    def find(typed: str) -> list[Choice]:
        return [
            Choice(
                row(state_sign(hit.state), " ", hit.title),
                f"{hit.state} · {short_name(hit.path)}",
                partial(then, hit.path),
            )
            for hit in app.vault.search(typed, _MOST)
        ]

    return app.open(Picker(title, find, query=query, tip=_TIP))
