"""Questions to the index about notes and their links."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import msgspec
from msgspec.structs import replace

from curator.model.claims import Passage
from curator.model.errors import NotFound, Refused
from curator.model.note import SERVED, Edge, Note, State
from curator.model.relations import RESTS_ON
from curator.model.words import fold, listed
from curator.store import names
from curator.store.database import EACH, IDS, Database, each, one_of
from curator.store.names import Candidate
from curator.store.rows import as_written

_decode = msgspec.msgpack.Decoder(Note).decode
_decode_passage = msgspec.msgpack.Decoder(Passage).decode
_EDGES = """
    SELECT s.path, d.path, l.target, l.relation, l.layer, l.ambiguous
    FROM links l JOIN files s ON s.id = l.src LEFT JOIN files d ON d.id = l.dst
"""
_ID = "(SELECT id FROM files WHERE path = ?)"


def _edge(source: str, path: str | None, target: str, relation: str, layer: str, many: int) -> Edge:
    return Edge(source, path, target, relation, layer, ambiguous=bool(many))


class Index:
    def __init__(self, database: Database) -> None:
        self.db = database

    def notes_where(self, condition: str, *parameters: object) -> list[Note]:
        """The notes `n` that meet an SQL condition, which may go on to order and limit them."""
        rows = self.db.run(
            f"SELECT f.note, n.state FROM notes n JOIN facts f USING (id) WHERE {condition}",
            *parameters,
        )
        found = []
        for facts, state in rows:
            note = _decode(facts)
            if state != note.state:
                note.state = State(state)
            found.append(note)
        return found

    def note(self, path: str) -> Note | None:
        return next(iter(self.notes_where(f"n.id = {_ID}", path)), None)

    def notes(self, paths: Iterable[str]) -> dict[str, Note]:
        found = self.notes_where(f"n.id IN {IDS}", each(paths))
        return {note.path: note for note in found}

    def with_passages(self, paths: Iterable[str]) -> list[str]:
        """Those of the notes that are compared for conflicts."""
        return self.db.column(
            f"SELECT path FROM notes WHERE id IN {IDS} AND standing = 0 AND state != ?",
            each(paths),
            State.UNREADABLE,
        )

    def passages(self, paths: Iterable[str]) -> list[Passage]:
        rows = self.db.run(f"SELECT passage, body FROM texts WHERE rowid IN {IDS}", each(paths))
        return [replace(_decode_passage(blob), body=as_written(body)) for blob, body in rows]

    def candidates(self, keys: Iterable[str]) -> dict[str, list[Candidate]]:
        found = defaultdict(list)
        for row in self.db.run(
            "SELECT m.key, n.id, m.rank, n.path, n.home, n.scope, n.standing, n.name, n.title,"
            f" n.reviewed FROM names m JOIN notes n ON n.id = m.note WHERE m.key IN {EACH}",
            each(keys),
        ):
            found[row[0]].append(Candidate._make(row[1:]))
        return found

    def sole_holders(self, keys: Iterable[str]) -> dict[str, int]:
        """For each key that a single note has, and one outside any project: its id."""
        held = self.db.value(
            f"""SELECT json_group_object(key, note) FROM (
                SELECT key, min(note) AS note FROM names WHERE key IN {EACH}
                GROUP BY key HAVING min(note) = max(note)
            ) CROSS JOIN notes ON id = note AND scope = ?""",
            each(keys),
            "",
        )
        return msgspec.json.decode(held, type=dict[str, int])

    def named(self, reference: str) -> list[str]:
        """The paths that a path, an id or a title may mean."""
        if self.note(reference):
            return [reference]
        key = names.key_of(reference)
        return sorted(c.path for c in names.referred(reference, self.candidates([key])[key]))

    def find(self, reference: str) -> Note:
        paths = self.named(reference)
        if len(paths) > 1:
            raise Refused(f"{reference!r} is ambiguous. Name one by its path: {listed(paths, 20)}")
        if not paths or not (note := self.note(paths[0])):
            raise NotFound(f"no note in the vault has the path, id or title {reference!r}")
        return note

    def edges_from(self, path: str) -> list[Edge]:
        """A note's links, in the order of `Note.links`."""
        rows = self.db.run(f"{_EDGES} WHERE l.src = {_ID} ORDER BY l.position", path)
        return [_edge(*row) for row in rows]

    def edges_to(self, path: str, relations: Collection[str] | None = None) -> list[Edge]:
        only = f"AND l.relation IN {one_of(relations)}" if relations else ""
        rows = self.db.run(f"{_EDGES} WHERE l.dst = {_ID} {only} ORDER BY s.path, l.position", path)
        return [_edge(*row) for row in rows]

    def dependants(self, paths: Iterable[str]) -> list[str]:
        """The served notes that rest directly on any of these."""
        return self.db.column(
            f"""SELECT DISTINCT n.path FROM files f
            CROSS JOIN links l ON l.dst = f.id AND l.relation IN {one_of(RESTS_ON)}
                AND l.src != f.id
            CROSS JOIN notes n ON n.id = l.src AND n.state IN {one_of(SERVED)}
            WHERE f.path IN {EACH} ORDER BY 1""",
            each(paths),
        )

    def sharing(self, column: str, value: str, note: Note) -> list[Note]:
        """Other notes of a note's scope with this `declared_id` or `topic`."""
        condition = f"n.{column} = ? AND n.scope = ? AND n.path != ? ORDER BY n.path LIMIT 100"
        return self.notes_where(condition, value, note.scope, note.path)

    def labelled(self, kind: str, value: str, most: int = -1) -> list[Note]:
        """The notes with this tag, domain, entity or origin."""
        labelled = "SELECT note FROM labels WHERE kind = ? AND value = ? LIMIT ?"
        return self.notes_where(f"n.id IN ({labelled}) ORDER BY n.path", kind, fold(value), most)

    def known_labels(self, kind: str, values: Iterable[str]) -> list[str]:
        """Those of the values that some note uses as this kind of label, in their order."""
        return self.db.column(
            "SELECT j.value FROM json_each(?) j"
            " WHERE EXISTS (SELECT 1 FROM labels l WHERE l.kind = ? AND l.value = j.value)",
            each(dict.fromkeys(values)),
            kind,
        )

    def label_starting(self, kind: str, start: str) -> str | None:
        found: str | None = self.db.value(
            "SELECT min(value) FROM labels WHERE kind = ? AND value >= ?", kind, fold(start)
        )
        return found if found and found.startswith(fold(start)) else None
