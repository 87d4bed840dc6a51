"""Which key does what: the defaults, under the user's `[keys]`."""

import re
from collections.abc import Callable, Mapping

from textual.events import Key
from textual.keys import Keys, key_to_character

from curator.model.errors import Refused
from curator.model.words import suggestion
from curator.tui.actions import ACTIONS

_NAMED = {key.value for key in Keys} | {"space"}
_ALIASES = {" ": "space", "esc": "escape", "return": "enter", "pgup": "pageup", "pgdn": "pagedown"}
_SHOWN = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "esc", "backspace": "⌫"}


def key_named(name: str) -> str:
    """One spelling for each key: its character if it types one, else its name."""
    if len(name) == 1 and name != " ":
        return name
    lowered = _ALIASES.get(name.lower(), name.lower())
    if lowered in _NAMED or re.fullmatch(r"(?:(?:ctrl|alt|super)\+)+(?:shift\+)?\w", lowered):
        return lowered
    if re.fullmatch(r"shift\+[a-z]", lowered):
        return lowered[-1].upper()
    if character := key_to_character(lowered):
        return character
    raise Refused(f"there is no key {name!r}. {suggestion(lowered, _NAMED)}")


def key_of(event: Key) -> str:
    types = (
        event.is_printable
        and event.character != " "
        and not event.key.startswith(("alt+", "ctrl+"))
    )
    return event.character if types and event.character else event.key


class Keymap:
    def __init__(self, chosen: Mapping[str, str], origin_of: Callable[[str, str], str]) -> None:
        """A key that the user assigns is taken from the action that has it by default."""
        theirs: dict[str, str] = {}
        for name, keys in chosen.items():
            try:
                if name not in ACTIONS:
                    raise Refused(f"there is no action {name!r}. {suggestion(name, ACTIONS)}")
                for key in map(key_named, re.split(r"(?<=.)[, ]+(?=.)", keys) if keys else ()):
                    if theirs.setdefault(key, name) != name:
                        raise Refused(f"{key} is given to {theirs[key]} as well")
            except Refused as fault:
                raise Refused(f"{origin_of('keys', name)}: keys.{name}: {fault}") from None
        defaults = {key: a.name for a in ACTIONS.values() if a.name not in chosen for key in a.keys}
        self.actions = defaults | theirs
        self._keys: dict[str, list[str]] = {name: [] for name in ACTIONS}
        for key, name in self.actions.items():
            self._keys[name].append(_SHOWN.get(key, key))

    def keys(self, action: str) -> list[str]:
        return self._keys[action]

    def __getitem__(self, action: str) -> str:
        """The key to show for an action."""
        return next(iter(self._keys[action]), f"({action})")
