"""Review what AI agents write into a vault of Markdown notes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curator.model.decision import Decision, Proposal, Verb
    from curator.model.errors import Changed, NeedsForce, NotFound, Refused
    from curator.model.note import State
    from curator.vault import Vault

__all__ = [
    "Changed",
    "Decision",
    "NeedsForce",
    "NotFound",
    "Proposal",
    "Refused",
    "State",
    "Vault",
    "Verb",
]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `curator --help` and the hook start at once.
    if name in __all__:
        for module in ("model.errors", "model.decision", "model.note", "vault"):
            if found := getattr(import_module(f"curator.{module}"), name, None):
                return found
    raise AttributeError(f"module 'curator' has no attribute {name!r}")
