"""What the conflict detector is given, and what it finds."""

from typing import Literal

from msgspec import Struct

CONTEXT_KEYS = ("applies_to", "scope", "environment", "context")  # they say where a note holds
CLAIM_KEYS = ("claim", "summary", "description", "exception_summary", "outcome")
FindingKind = Literal["contradiction", "duplicate", "similar", "possible"]


class Passage(Struct, frozen=True):
    """What one note says. Only passages of one scope are compared."""

    path: str
    scope: str
    statements: tuple[str, ...]  # from frontmatter: title, claim, summary and the like
    body: str
    applies_to: str = ""


class Finding(Struct, frozen=True):
    """Two notes that seem to disagree or repeat each other. `first` sorts before `second`."""

    first: str
    second: str
    kind: FindingKind
    score: float
    reason: str
    first_sentence: str
    second_sentence: str
