"""The things that an operator decides on."""

import hashlib

from msgspec import Struct

from curator.model.decision import Verb

QUEUES = ("inbox", "conflicts", "proposals", "stale", "problems")

_DISAGREEING = (Verb.SUPERSEDE, Verb.COEXIST, Verb.DISMISS, Verb.ARCHIVE, Verb.INVALIDATE)
_REPEATING = (Verb.MERGE, Verb.SUPERSEDE, Verb.DISMISS, Verb.ARCHIVE)
_DOUBTED = (Verb.APPROVE, Verb.SUPERSEDE, Verb.ARCHIVE, Verb.INVALIDATE)
_OFFERED = (Verb.APPROVE, Verb.REJECT)

# Each kind's queue, and the decisions that close it. Any item can also be snoozed.
KINDS: dict[str, tuple[str, tuple[Verb, ...]]] = {
    "new": ("inbox", (*_OFFERED, Verb.ARCHIVE, Verb.SUPERSEDE, Verb.MERGE)),
    "contradiction": ("conflicts", _DISAGREEING),
    "similar": ("conflicts", _DISAGREEING),
    "possible": ("conflicts", _DISAGREEING),
    "duplicate": ("conflicts", _REPEATING),
    "sync-copy": ("conflicts", _REPEATING),
    "replaced": ("conflicts", _OFFERED),
    "flagged": ("conflicts", _DOUBTED),
    "changed": ("conflicts", _DOUBTED),
    "note": ("proposals", (*_OFFERED, Verb.SUPERSEDE, Verb.MERGE)),
    "delta": ("proposals", _OFFERED),
    "banner": ("proposals", (Verb.APPROVE,)),
    "skill-request": ("proposals", _OFFERED),
    "recurring-exception": ("proposals", (Verb.APPROVE, Verb.DISMISS)),
    "stale": ("stale", (Verb.VERIFY, Verb.SUPERSEDE, Verb.ARCHIVE, Verb.ADJUST)),
    "outcome-due": ("stale", (Verb.APPROVE, Verb.SUPERSEDE, Verb.ARCHIVE)),
    "problem": ("problems", (Verb.APPROVE,)),
}


class Item(Struct, frozen=True, kw_only=True):
    id: str
    queue: str
    kind: str
    title: str
    reason: str
    notes: tuple[str, ...]
    related: tuple[str, ...] = ()  # notes worth showing beside it, which it does not judge
    subject: str = ""  # which of a note's several items of one kind this is
    sentences: tuple[str, ...] = ()  # for a detected pair: the words at odds, one for each note
    urgency: float = 0
    since: float | None = None
    snoozed_until: float = 0

    @property
    def verbs(self) -> tuple[Verb, ...]:
        return (*KINDS[self.kind][1], Verb.SNOOZE)


def item_id(kind: str, notes: tuple[str, ...], subject: str = "") -> str:
    """The same on every run and machine."""
    digest = hashlib.sha256("\0".join((*sorted(notes), subject)).encode()).hexdigest()
    return f"{kind}-{digest[:10]}"
