"""The edges that notes state: their own links, and those that relationship notes draw."""

from collections.abc import Collection, Iterable

from curator.model import relations
from curator.model.note import IN_PLAY, Edge, Link
from curator.store import names
from curator.store.database import IDS, each, one_of
from curator.store.index import Index

ID = "(SELECT id FROM files WHERE path = ?)"
_JOIN_LAYER = relations.layer_of(relations.JOINS_FROM)


def layer_list(layers: Collection[str]) -> str:
    """The layers as an SQL list. Paperwork has no layer, and so is never among them."""
    return one_of(set(layers).intersection(relations.LAYERS))


def links_where(index: Index, condition: str, *parameters: object) -> list[Edge]:
    """The links `l` that meet an SQL condition. Two spellings of one link are one edge."""
    rows = index.db.run(
        f"""SELECT s.path, d.path, min(l.target), l.relation, l.layer, max(l.ambiguous)
        FROM links l CROSS JOIN files s ON s.id = l.src LEFT JOIN files d ON d.id = l.dst
        WHERE {condition}
        GROUP BY s.path, l.dst IS NULL, coalesce(d.path, l.key), l.relation, l.layer""",
        *parameters,
    )
    return [
        Edge(source, path, target, relation, layer, ambiguous=bool(ambiguous))
        for source, path, target, relation, layer, ambiguous in rows
    ]


def leaving(index: Index, paths: Collection[str], layers: Collection[str]) -> list[Edge]:
    return _at(index, "src", relations.JOINS_FROM, paths, layers)


def touching(index: Index, paths: Collection[str], layers: Collection[str]) -> list[Edge]:
    """The edges out of these notes, then those into them."""
    return leaving(index, paths, layers) + _at(index, "dst", relations.JOINS_TO, paths, layers)


def between(index: Index, paths: Collection[str], layers: Collection[str]) -> list[Edge]:
    chosen = set(paths)
    return [edge for edge in leaving(index, chosen, layers) if edge.path in chosen]


def _at(
    index: Index, end: str, role: str, paths: Collection[str], layers: Collection[str]
) -> list[Edge]:
    condition = f"l.{end} IN {IDS} AND l.layer IN {layer_list(layers)}"
    return links_where(index, condition, each(paths)) + joins(index, role, paths, layers)


def joins(index: Index, role: str, paths: Iterable[str], layers: Collection[str]) -> list[Edge]:
    """The edges drawn by the relationship notes that name one of the notes in this role."""
    if _JOIN_LAYER not in layers:
        return []
    rows = index.db.run(
        f"""SELECT n.path, s.path, d.path, b.target, b.ambiguous FROM links own
        CROSS JOIN notes n ON n.id = own.src AND n.state IN {one_of(IN_PLAY)}
        CROSS JOIN links a ON a.src = n.id AND +a.relation = '{relations.JOINS_FROM}'
        CROSS JOIN links b ON b.src = n.id AND +b.relation = '{relations.JOINS_TO}'
        CROSS JOIN files s ON s.id = a.dst LEFT JOIN files d ON d.id = b.dst
        WHERE own.dst IN {IDS} AND own.relation = ? ORDER BY 2, 3, 4""",
        each(paths),
        role,
    ).fetchall()
    kinds = {path: note.reason for path, note in index.notes(row[0] for row in rows).items()}
    edges = (
        Edge(source, path, target, kinds.get(by) or relations.RELATED, _JOIN_LAYER, bool(ambiguous))
        for by, source, path, target, ambiguous in rows
    )
    return list(dict.fromkeys(edges))


def candidates(index: Index, edge: Edge) -> list[str]:
    """The notes that an ambiguous edge may mean."""
    if (source := index.note(edge.source)) is None:
        return []
    written = (link for link in source.links if link.target == edge.target)
    link = next(written, Link(edge.target, edge.relation, edge.layer))
    key = names.key_of(edge.target)
    return sorted(found.path for found in names.targets(link, source, index.candidates([key])[key]))
