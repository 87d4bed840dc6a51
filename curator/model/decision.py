"""What a person decided, before it is worked out into file changes."""

from datetime import date
from enum import StrEnum
from typing import Any

from msgspec import Struct

VS_EXPECTED = ("better", "worse", "as-expected", "unclear")  # how a decision turned out

BUMPS = ("major", "minor", "patch")  # the parts of a version


class Verb(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    SUPERSEDE = "supersede"
    COEXIST = "coexist"
    DISMISS = "dismiss"
    MERGE = "merge"
    ARCHIVE = "archive"
    INVALIDATE = "invalidate"
    RESTORE = "restore"
    VERIFY = "verify"
    SNOOZE = "snooze"
    ADJUST = "adjust"
    REPAIR = "repair"
    RETRACT = "retract"
    PROMOTE = "promote"
    TIDY = "tidy"
    ROLLBACK = "rollback"
    FORK = "fork"


class Decision(Struct, frozen=True):
    """A verb and its subjects, each a path, an id, a title or an item's id."""

    verb: Verb
    subjects: tuple[str, ...] = ()
    by: str | None = None  # the winner, the keeper, or the note that shows the subjects false
    reason: str = ""
    keys: dict[str, Any] = {}  # frontmatter to write along with it; None removes a key
    destination: str | None = None  # approve: the folder to file in. fork: the new name
    until: date | None = None  # snooze
    scope: str = ""  # coexist: the context in which the first note holds
    hunks: tuple[int, ...] | None = None  # approve a delta: only these, counted from 0
    version: str = "patch"  # approve a delta: major, minor or patch. rollback: the version
    keep_excerpt: bool = False  # approve a promotion candidate with the output that it quotes
    force: bool = False
    seen: dict[str, str] = {}  # path -> the text that the person was looking at


class Filing(Struct, frozen=True):
    """The keys that approving an inbox note would leave it with, and the folder it would go to."""

    keys: dict[str, str | list[str]]
    destination: str


class Proposal(Struct, frozen=True, kw_only=True):
    """What an agent may ask for. Without a target, it is a new note for the inbox."""

    text: str = ""
    target: str | None = None
    change: str = "append"  # or: section, replace, seen-again, contradiction
    section: str = ""
    other: str | None = None  # contradiction: the note that the target disagrees with
    keys: dict[str, Any] = {}  # to set on the target, or on the new note
    reason: str = ""
    by: str = ""
    run: str = ""  # the run or source that it came from
