"""Search the served notes, and list the entities that they name."""

from curator.model.note import SERVED, Note
from curator.model.serving import Served, Term
from curator.model.words import fold
from curator.review.serving import rendering
from curator.review.serving.gate import FINDABLE_FILTER, Gate
from curator.store.database import one_of
from curator.store.search import Query

_GLIMPSE = 240  # characters
_SPARE_HITS = 20  # for those that turn out to have nothing to serve


def glimpse(gate: Gate, note: Note) -> Served:
    """A note with only the start of its text."""
    return rendering.shortened(gate.served(note), _GLIMPSE)


def search(gate: Gate, text: str, most: int) -> list[Served]:
    engine = gate.space.search()
    query = engine.parse(text)
    if not query.phrases and not query.conditions:
        return []
    # The filter goes first, where no stray quotation mark in the text can reach it.
    hits = engine.find(f"{FINDABLE_FILTER} {text}", most + _SPARE_HITS)
    matching = gate.index.notes(hit.path for hit in hits)
    found: dict[str, Note] = {}
    for match in (matching[hit.path] for hit in hits if hit.path in matching):
        if len(found) >= most:
            break
        for note in gate.standing_for(match):
            if (_shows_words if note is match else _passes_filters)(gate, note, query):
                found.setdefault(note.path, note)
    return [glimpse(gate, note) for note in found.values()][:most]


def _shows_words(gate: Gate, note: Note, query: Query) -> bool:
    """A match on nothing but a withheld copy would tell what that copy says."""
    if not gate.withholds_part_of(note):
        return True
    labels = (note.name, *note.aliases, *note.tags, *note.domains, *note.entities)
    shown = fold(" ".join((*labels, gate.served(note).text)))
    return all(word in shown for phrase in query.phrases for word in fold(phrase).split())


def _passes_filters(gate: Gate, note: Note, query: Query) -> bool:
    conditions = ["n.id = (SELECT id FROM files WHERE path = ?)", *query.conditions]
    return bool(gate.index.notes_where(" AND ".join(conditions), note.path, *query.parameters))


def glossary(gate: Gate, start: str, most: int) -> list[Term]:
    """The entities whose names begin so, the most used first."""
    start = fold(start.encode(errors="replace").decode())
    rows = gate.index.db.run(
        f"""SELECT entity, count(DISTINCT id) FROM (
            SELECT l.value AS entity, n.id FROM labels l CROSS JOIN notes n ON n.id = l.note
            WHERE l.kind = 'entity' AND l.value >= ?1 AND l.value < ?2
                AND n.state IN {one_of(SERVED)}
            UNION ALL
            SELECT lower(name), id FROM notes
            WHERE type = 'entity' AND name != '' AND state IN {one_of(SERVED)}
        ) WHERE entity >= ?1 AND entity < ?2 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?3""",
        start,
        f"{start}\U0010ffff",
        most,
    ).fetchall()
    return [Term(entity, notes, _description(gate, entity)) for entity, notes in rows]


def _description(gate: Gate, entity: str) -> Served | None:
    return next((glimpse(gate, note) for note in gate.named([entity], "entity")), None)
