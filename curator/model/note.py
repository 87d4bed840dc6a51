"""A note, as facts that no longer depend on its format. Times are Unix seconds."""

from enum import IntEnum, StrEnum
from typing import Any

from msgspec import Struct


class State(StrEnum):
    INBOX = "inbox"
    PROPOSED = "proposed"
    LIVE = "live"
    CHALLENGED = "challenged"
    SUPERSEDED = "superseded"
    INVALIDATED = "invalidated"
    REJECTED = "rejected"
    ARCHIVED = "archived"
    UNREADABLE = "unreadable"
    RECORD = "record"


SERVED = frozenset({State.LIVE, State.CHALLENGED})
WAITING = frozenset({State.INBOX, State.PROPOSED})
RETIRED = frozenset({State.SUPERSEDED, State.INVALIDATED, State.REJECTED, State.ARCHIVED})
IN_PLAY = SERVED | WAITING


class Naming(IntEnum):
    """How a link names its target."""

    NAME = 0  # a wikilink or a loose mention: unresolved, it is only a ghost
    PATH = 1  # a Markdown link, relative to the note
    ID = 2  # a promise that the target exists: unresolved, it is a problem


class Link(Struct, frozen=True, array_like=True, gc=False):
    target: str
    relation: str
    layer: str  # empty for paperwork, which is no part of the graph
    naming: Naming = Naming.NAME
    line: int = 1


class Edge(Struct, frozen=True, gc=False):
    """A link with both ends looked up. `path` is None when no single note is its target."""

    source: str
    path: str | None
    target: str
    relation: str
    layer: str
    ambiguous: bool = False
    inferred: bool = False


class Problem(Struct, frozen=True, array_like=True):
    line: int
    message: str
    repairable: bool = False


class Signal(Struct, frozen=True, array_like=True):
    """A queue item that a format asks for on a note's behalf."""

    kind: str
    reason: str
    subject: str = ""
    since: float = 0


class Delta(Struct, frozen=True, array_like=True):
    """A proposed change to another note. The text to apply is the proposal's body."""

    target: str
    change: str
    section: str
    keys: dict[str, Any]
    base_hash: str


class Freshness(Struct, frozen=True, array_like=True, gc=False):
    due_at: float
    stale_at: float
    cause: str


class Note(Struct, kw_only=True, array_like=True, gc=False):
    path: str
    home: str  # where it lived before it was moved to the archive
    title: str
    format: str
    state: State  # with other notes' claims taken into account
    own_state: State  # by its own file alone
    id: str | None = None
    id_line: int = 0  # where it declares its id; 0 if the id is only implied
    type: str = ""
    scope: str = ""
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    topic: str = ""  # notes that share one, and a subject word, are rivals
    author: str = ""
    origins: tuple[str, ...] = ()  # agents, runs and sources that support it
    sources: int = 0
    references: int = 0
    confidence: float | None = None
    created: float | None = None
    verified: float | None = None
    decays_from: float | None = None
    freshness: Freshness | None = None
    reviewed: float | None = None
    reviewed_by: str = ""
    changed: bool = False  # it says something else than when it was reviewed
    snoozed_until: float = 0
    reason: str = ""  # why it was proposed
    delta: Delta | None = None
    links: tuple[Link, ...] = ()
    signals: tuple[Signal, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def name(self) -> str:
        """A short name for messages."""
        return self.id or self.path.rpartition("/")[2].removesuffix(".md")


class Page(Struct, frozen=True):
    """A note together with its text, as read from the file at one moment."""

    note: Note
    text: str
    body: str
    fields: dict[str, Any]
    version: str  # a hash of what it says
