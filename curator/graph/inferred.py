"""The edges that no note states: a shared entity or run, and a mention of an entity's note.

They are never stored. The notes with one label form a circle, which is counted and paged as a
whole, so that a popular entity costs one row a note and not one a pair.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from curator.graph.stated import ID
from curator.model.note import Edge, Note
from curator.model.words import fold
from curator.store.database import EACH, each
from curator.store.index import Index

MENTIONS = "mentions"
ENTITY = "entity"  # a kind of label, a type of note and a layer


class Circle(NamedTuple):
    """The notes with one label."""

    kind: str
    value: str

    @property
    def layer(self) -> str:
        return ENTITY if self.kind == ENTITY else "temporal"

    @property
    def relation(self) -> str:
        return f"shares {self.value}"

    def edge(self, source: str, path: str) -> Edge:
        return Edge(source, path, path, self.relation, self.layer, inferred=True)

    def size(self, index: Index, without: str = "") -> int:
        members = "SELECT count(*) FROM labels WHERE kind = ? AND value = ?"
        sql = f"SELECT ({members}) - ({members} AND note = {ID})"
        return int(index.db.value(sql, *self, *self, without))

    def others(self, index: Index, path: str, start: int = 0, count: int = -1) -> list[str]:
        """Its notes but for one: a page in the index's order, sorted by path."""
        return index.db.column(
            f"""SELECT path FROM files WHERE id IN (
                SELECT note FROM labels WHERE kind = ? AND value = ? AND note != {ID}
                LIMIT ? OFFSET ?
            ) ORDER BY path""",
            *(*self, path, count, start),
        )


def circles_of(note: Note, layers: Collection[str]) -> list[Circle]:
    runs = (origin for origin in note.origins if origin != note.author)
    circles = [Circle(ENTITY, fold(entity)) for entity in note.entities]
    circles += (Circle("origin", fold(run)) for run in runs)
    # An entity's own note is mentioned by its circle, rather than one of it.
    own = circle_about(note, layers)
    return [c for c in dict.fromkeys(circles) if c.layer in layers and c != own]


def circle_about(note: Note, layers: Collection[str]) -> Circle | None:
    """The notes that mention this one, if it is an entity's note."""
    if ENTITY in layers and note.type == ENTITY and note.id:
        return Circle(ENTITY, fold(note.id))
    return None


def mention(source: str, path: str) -> Edge:
    return Edge(source, path, path, MENTIONS, ENTITY, inferred=True)


def mentions_by(index: Index, note: Note, layers: Collection[str]) -> list[Edge]:
    """An edge to the note of each entity that this one lists."""
    if ENTITY not in layers or not note.entities:
        return []
    paths = index.db.column(
        f"""SELECT n.path FROM names m CROSS JOIN notes n ON n.id = m.note
        WHERE m.key IN {EACH} AND m.rank = 0 AND n.type = ? AND n.path != ? ORDER BY 1""",
        each(map(fold, note.entities)),
        ENTITY,
        note.path,
    )
    return [mention(note.path, path) for path in paths]


def edges_at(
    index: Index, note: Note, layers: Collection[str], entered: set[Circle], largest: int | None
) -> Iterator[Edge]:
    """A note's inferred edges, but for circles that were `entered` before or are too large."""
    mentions = mentions_by(index, note, layers)
    yield from mentions
    mentioned = {edge.path for edge in mentions}
    own = circle_about(note, layers)
    for circle in filter(None, (own, *circles_of(note, layers))):
        if circle in entered:
            continue
        entered.add(circle)
        if circle == own:
            yield from (mention(other, note.path) for other in circle.others(index, note.path))
        elif largest is None or circle.size(index) <= largest:
            others = (other for other in circle.others(index, note.path) if other not in mentioned)
            yield from (circle.edge(note.path, other) for other in others)
