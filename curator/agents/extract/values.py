"""A run in one shape whichever agent recorded it, and the drafts that come of it."""

from typing import Literal

from msgspec import Struct

from curator.model.serving import Lesson

StepKind = Literal["shell", "call", "edit", "look"]


class Step(Struct, frozen=True):
    """One action and its result. A `look` only reads, so it neither breaks nor fixes anything."""

    kind: StepKind
    action: str  # the command, the call with its arguments, or the edited file's path
    change: str = ""  # what an edit wrote
    thought: str = ""  # what the agent said before acting
    output: str = ""
    failed: bool = False


class Run(Struct, frozen=True):
    id: str
    content_hash: str
    steps: tuple[Step, ...]
    domain: str = ""
    closing_words: str = ""
    succeeded: bool | None = None  # only trajectories say


class Extraction(Struct, frozen=True):
    drafts: tuple[Lesson, ...]
    skipped_lines: int
