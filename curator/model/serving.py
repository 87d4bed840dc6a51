"""What agents are given, and what they bring back."""

from typing import Literal

from msgspec import Struct

from curator.model.note import State

CONTEXT_NOTES = 5
CONTEXT_TOKENS = 1500


class Served(Struct, frozen=True, kw_only=True):
    """A note as an agent may see it."""

    path: str
    id: str  # its path, if it has none
    version: str
    title: str
    state: State
    stale: bool
    confidence: float | None  # effective
    reviewed: bool  # by a person, as it now reads
    sources: int
    applies_to: str  # where it holds, if it says so
    review_note: str  # why the person let it coexist
    coexists_with: tuple[str, ...]  # ids
    text: str
    shortened: bool = False


class Context(Struct, frozen=True):
    notes: list[Served]
    markdown: str
    why_empty: str = ""


class Relation(Struct, frozen=True, rename={"source": "from"}):
    source: str
    to: str
    relation: str
    layer: str


class Web(Struct, frozen=True):
    """Served notes, each with the start of its text, and the relations among them."""

    nodes: list[Served]
    edges: list[Relation]


class Term(Struct, frozen=True):
    """An entry of the glossary."""

    entity: str
    notes: int  # the served notes that name it
    described_by: Served | None


class Lesson(Struct, frozen=True):
    """What a run taught. `body` is Markdown without the title; an unknown `domain` is empty."""

    title: str
    body: str
    run_id: str
    domain: str
    entities: tuple[str, ...]
    caused_by: str | None = None  # the title of an earlier lesson of the same run


class Learned(Struct, frozen=True):
    """What became of a lesson. `text` is that of the file written for it, if one was."""

    title: str
    outcome: Literal["drafted", "seen-again", "known"]
    path: str
    text: str = ""


class SkillChoice(Struct, frozen=True, kw_only=True):
    """Ways to choose skills. A skill that any of them finds is chosen, in this order."""

    skills: tuple[str, ...] = ()
    profile: str = ""
    tags: tuple[str, ...] = ()
    task: str = ""
    stack: tuple[str, ...] = ()  # the tools and libraries of a project
    dependencies: bool = True  # add what each skill requires
    max_skills: int | None = None  # the default is the setting, here and below
    max_tokens: int | None = None


class LoadedSkill(Struct, frozen=True):
    id: str
    description: str
    expanded: bool
    note: Served  # its text is empty until it is expanded


class Loadout(Struct, frozen=True):
    skills: list[LoadedSkill]
    pending: list[str]
    left_out: list[str]  # chosen, but over the budget or denied
    xml: str
    diff: str  # of the state file, which quotes skills that may be retired: not for agents
