"""The edges that no note states: a shared entity or run, and a mention of an entity's note.

They are never stored. The notes with one label form a circle, which is counted and paged as a
whole, so that a popular entity costs one row a note and not one a pair.
"""

from collections.abc import Collection
from typing import NamedTuple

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

    def members(self, index: Index, most: int = -1) -> list[str]:
        return index.db.column(
            """SELECT path FROM files WHERE id IN (
                SELECT note FROM labels WHERE kind = ? AND value = ? LIMIT ?
            ) ORDER BY path""",
            *self,
            most,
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
