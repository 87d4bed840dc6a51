"""Answers to questions about a vault, in the shape that `--json` prints."""

from datetime import datetime

from msgspec import Struct

from curator.model.note import State


class Hit(Struct, frozen=True):
    path: str
    title: str
    state: State
    score: float


class Fault(Struct, frozen=True):
    """One problem, and where it is."""

    path: str
    line: int
    message: str
    repairable: bool


class Progress(Struct, frozen=True):
    task: str
    done: int
    total: int


class Change(Struct, frozen=True):
    """A delta's effect on the body of its target, as the target is now."""

    target: str
    before: str
    after: str
    outdated: bool  # the target changed after the delta was drafted


class SkillVersion(Struct, frozen=True):
    version: str
    created: str
    changelog: str
    text: str
    current: bool


class Proposed(Struct, frozen=True):
    path: str
    created: bool  # False when the same proposal was made before
    text: str


class Advice(Struct, frozen=True):
    """Which of several notes at odds is likelier to be right."""

    path: str
    reason: str


class Revision(Struct, frozen=True):
    """One event in a note's history, from the journal or from git."""

    at: datetime
    by: str
    summary: str
    source: str  # journal or git
    id: str


class News(Struct, frozen=True):
    """Word from the process that follows the files."""

    changed: bool = False  # the index has changed
    idle: bool = False  # it has caught up, detection included
    progress: Progress | None = None
    warning: str = ""
