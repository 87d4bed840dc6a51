"""Turn what a run taught into inbox notes, or into word that a known fact was seen again."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator

import Stemmer

from curator.formats.deltas import SEEN_AGAIN
from curator.model.decision import Proposal
from curator.model.errors import Refused
from curator.model.found import Proposed
from curator.model.note import IN_PLAY, SERVED, Note, State
from curator.model.serving import Learned, Lesson
from curator.model.words import fold, keywords, slug
from curator.notes import markdown
from curator.review.workspace import Workspace

_AUTHOR = "extract"
_CONFIDENCE = 0.3
_CANDIDATES = 10
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_DENIAL = re.compile(r"\b(?:no|not|never)\b|n['’]t\b")


def learn(
    space: Workspace, lessons: Iterable[Lesson], propose: Callable[[Proposal], Proposed]
) -> Iterator[Learned]:
    names: dict[str, str] = {}  # by title, for the causal links
    for lesson in lessons:
        known = _known(space, lesson)
        names[lesson.title] = (known.id or known.path) if known else _id_for(lesson)
        if known and (known.state not in IN_PLAY or lesson.run_id in known.origins):
            yield Learned(lesson.title, "known", known.path)
            continue
        proposed = propose(_sighting(lesson, known) if known else _new_note(lesson, names))
        if proposed.created:
            yield Learned(
                lesson.title, "seen-again" if known else "drafted", proposed.path, proposed.text
            )
        else:
            yield Learned(lesson.title, "known", proposed.path)


def _id_for(lesson: Lesson) -> str:
    digest = hashlib.sha256(f"{lesson.domain}\0{lesson.title}".encode()).hexdigest()
    return f"k-{slug(lesson.title, 4)}-{digest[:6]}"


def _new_note(lesson: Lesson, names: dict[str, str]) -> Proposal:
    cause = names.get(lesson.caused_by or "")
    keys = {
        "id": names[lesson.title],
        "type": "observation",
        "domain": lesson.domain and [lesson.domain],
        "entities": list(lesson.entities),
        "confidence": _CONFIDENCE,
        "source": {"origin": "extracted", "trajectories": [lesson.run_id]},
        "links": cause and [{"target": cause, "relation": "caused-by"}],
    }
    return Proposal(
        text=f"# {lesson.title}\n\n{lesson.body}",
        keys={key: value for key, value in keys.items() if value},
        reason=f"drafted from {lesson.run_id}",
    )


def _sighting(lesson: Lesson, known: Note) -> Proposal:
    return Proposal(
        text=lesson.body,
        target=known.path,
        change=SEEN_AGAIN,
        run=lesson.run_id,
        reason=f"seen again in {lesson.run_id}",
        by=_AUTHOR,
    )


def _known(space: Workspace, lesson: Lesson) -> Note | None:
    """A note that states the lesson. A retired one counts: a person has ruled on it."""
    hits = space.search().related(lesson.title, f"-state:{State.RECORD}", _CANDIDATES)
    paths = [*space.index.named(lesson.title), *(hit.path for hit in hits)]
    stating = [note for note in space.index.notes(paths).values() if _states(space, note, lesson)]
    return min(
        stating,
        key=lambda note: (note.state not in SERVED, note.state not in IN_PLAY, note.path),
        default=None,
    )


def _states(space: Workspace, note: Note, lesson: Lesson) -> bool:
    """Strict, because a wrong yes loses a fact, while a wrong no is raised as a duplicate."""
    elsewhere = (
        lesson.domain and note.domains and fold(lesson.domain) not in map(fold, note.domains)
    )
    if elsewhere or note.delta or note.state in (State.RECORD, State.UNREADABLE):
        return False
    try:
        prose = markdown.without_fences(space.page(note).body)
    except Refused:
        return False
    return _gist(lesson.title) in map(_gist, (note.title, *_SENTENCE_END.split(prose)))


def _gist(sentence: str) -> tuple[list[str], bool]:
    """What is left without markup, filler and word endings."""
    stems = Stemmer.Stemmer("english").stemWords(keywords(sentence))
    return stems, bool(_DENIAL.search(fold(sentence)))
