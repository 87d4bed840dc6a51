"""Everything a key can do. The footer, help, palette and key docs all come from this table."""

from typing import NamedTuple

from curator.model.relations import LAYERS

SCREENS = ("inbox", "conflicts", "proposals", "graph", "dashboard")


class Action(NamedTuple):
    name: str
    keys: tuple[str, ...]
    label: str
    help: str
    group: str


_TABLE = {
    "Decide": (
        (
            "approve",
            "a",
            "approve",
            "Approve: file a note, accept a proposal, clear a flag, repair",
        ),
        ("reject", "r", "reject", "Reject an inbox note, a proposal or a claim"),
        ("supersede", "s", "supersede", "Supersede: keep one note and retire the other"),
        ("coexist", "c", "coexist", "Coexist: both hold, each in its context"),
        ("dismiss", "d", "not a conflict", "Dismiss: this is not a conflict"),
        ("merge", "m", "merge", "Merge duplicates"),
        ("archive", "x", "archive", "Archive: retire without a successor"),
        ("invalidate", "i", "invalidate", "Invalidate: retire as false, with the reason"),
        ("verify", "v", "verify", "Verify: still true"),
        ("snooze", "z", "snooze", "Snooze for a few days"),
        ("restore", "b", "restore", "Restore: bring a retired note back"),
        ("adjust", "=", "set trust", "Set confidence or freshness"),
        ("reason", "n", "reason", "Give a reason, which the next decision records"),
        ("undo", "u", "undo", "Undo the last decision"),
        ("redo", "U ctrl+r", "redo", "Redo"),
    ),
    "Move": (
        ("down", "down j", "down", "Down"),
        ("up", "up k", "up", "Up"),
        ("left", "left h", "left", "Left: the other note, hunk or column"),
        ("right", "right l", "right", "Right: the other note, hunk or column"),
        ("page_down", "pagedown ctrl+f", "page down", "Down a page"),
        ("page_up", "pageup ctrl+b", "page up", "Up a page"),
        ("first", "home", "first", "To the top"),
        ("last", "G end", "last", "To the end"),
        ("read_on", "J ctrl+d", "read on", "Scroll the note down"),
        ("read_back", "K ctrl+u", "read back", "Scroll the note up"),
        ("open", "enter", "open", "Read in full; walk to; take a hunk in or out"),
        ("back", "escape backspace", "back", "Back; drop marks and filter"),
        ("next_pane", "tab", "next pane", "Next pane of the dashboard; else next screen"),
        *(
            (name, str(number), name, f"Go to {name.title()}")
            for number, name in enumerate(SCREENS, 1)
        ),
    ),
    "Look": (
        ("search", "/", "search", "Search notes"),
        ("filter", "F", "filter", "Filter this queue with a search"),
        ("everything", "A", "show all", "Show or hide snoozed items and possible conflicts"),
        ("mark", "space", "mark", "Mark for a bulk decision"),
        ("mark_all", "*", "mark all", "Mark all of this queue"),
        ("explore", "g", "graph", "Show this note in the graph"),
        ("raw", "R", "raw", "Switch between rendered and raw text"),
        ("edit", "e", "edit", "Edit in $EDITOR"),
        ("copy_path", "y", "copy path", "Copy this note's path"),
        ("history", "H", "history", "History of decisions; revert any one"),
        ("note_history", "N", "note history", "History of this note, with its commits"),
    ),
    "Inbox and proposals": (
        ("file", "f", "filing", "Change how this inbox note is filed"),
        ("layout", "o", "side by side", "Unified or side-by-side diff"),
        ("bump", "B", "version", "Choose a skill's next version: patch, minor, major"),
        ("excerpt", "E", "excerpt", "Keep or leave out a candidate's quoted output"),
    ),
    "Graph": (
        ("deeper", "+", "deeper", "Show one more step"),
        ("shallower", "-", "shallower", "Show one step less"),
        *(
            (layer, str(number), layer, f"Switch the {layer} layer")
            for number, layer in enumerate(LAYERS, 6)
        ),
        ("route", "p", "path to", "Find a path to another note"),
        ("forward", "]", "forward", "Forward along the trail"),
    ),
    "Vault": (
        ("versions", "V", "versions", "A skill's versions: diff and roll back"),
        ("fork", "Y", "fork", "Fork a skill, or propose merging a fork back"),
        ("promote", "P", "promote", "Promote this note to the shared scope"),
        ("retract", "X", "retract", "Retract all that an agent, run or source contributed"),
        ("tidy", "T", "tidy", "Tidy the vault"),
        ("theme", "ctrl+t", "theme", "Choose a theme"),
        ("palette", ": ctrl+p", "commands", "Command palette"),
        ("help", "? f1", "help", "Help"),
        ("quit", "q ctrl+c ctrl+q", "quit", "Quit"),
    ),
}
ACTIONS = {
    name: Action(name, tuple(keys.split()), label, help, group)
    for group, rows in _TABLE.items()
    for name, keys, label, help in rows
}


def decides(name: str) -> bool:
    return name in ("file", "edit", "mark", "tidy") or (
        name in ACTIONS and ACTIONS[name].group == "Decide"
    )
