"""One note's edges, grouped and paged, at a cost that a key press can bear."""

from collections import Counter
from collections.abc import Collection, Iterator

from curator.graph import inferred, stated
from curator.graph.inferred import Circle
from curator.graph.stated import ID
from curator.model import relations
from curator.model.graph import Fan
from curator.model.note import Edge
from curator.store.database import EACH, each
from curator.store.index import Index

# Sorting a larger fan by path would cost a look at each of its notes.
_SORTED_UP_TO = 300
_FIRST = (
    relations.CONTRADICTS,
    relations.CHALLENGED_BY,
    relations.INVALIDATED_BY,
    relations.SUPERSEDES,
    relations.SUPERSEDED_BY,
    relations.DEPENDS_ON,
    relations.EVIDENCE,
)
_LAST = (
    relations.EMBEDS,
    relations.RELATED,
    relations.LINKS_TO,
    relations.JOINS_FROM,
    relations.JOINS_TO,
)
_RANK = {relation: rank for rank, relation in enumerate(_FIRST, -len(_FIRST))} | {
    relation: rank for rank, relation in enumerate(_LAST, 1)
}
_FAR_END = "coalesce(dst, key)"  # of an outgoing link: a note, or a ghost's name


def fans(index: Index, path: str, layers: Collection[str]) -> list[Fan]:
    found = [*_linked(index, path, layers), *_joined(index, path, layers)]
    found.sort(key=lambda fan: (_RANK.get(fan.relation, 0), fan.layer != "causal", fan.relation))
    return found + [fan for fan in _inferred(index, path, layers) if fan.total]


def _linked(index: Index, path: str, layers: Collection[str]) -> Iterator[Fan]:
    for incoming, near, far in ((True, "dst", "src"), (False, "src", _FAR_END)):
        rows = index.db.run(
            f"""SELECT relation, layer, count(DISTINCT {far}) FROM links
            WHERE {near} = {ID} AND layer IN {stated.layer_list(layers)} GROUP BY 1, 2""",
            path,
        )
        yield from (Fan(incoming, relation, layer, False, total) for relation, layer, total in rows)


def _joined(index: Index, path: str, layers: Collection[str]) -> Iterator[Fan]:
    for incoming in (True, False):
        edges = _joins(index, path, layers, incoming)
        for (relation, layer), total in Counter((e.relation, e.layer) for e in edges).items():
            yield Fan(incoming, relation, layer, False, total, joined=True)


def _joins(index: Index, path: str, layers: Collection[str], incoming: bool) -> list[Edge]:
    role = relations.JOINS_TO if incoming else relations.JOINS_FROM
    return stated.joins(index, role, [path], layers)


def _inferred(index: Index, path: str, layers: Collection[str]) -> Iterator[Fan]:
    if (note := index.note(path)) is None:
        return
    mentioned = inferred.mentions_by(index, note, layers)
    yield Fan(False, inferred.MENTIONS, inferred.ENTITY, True, len(mentioned))
    if own := inferred.circle_about(note, layers):
        yield Fan(True, inferred.MENTIONS, own.layer, True, own.size(index, path), label=own)
    # The fewer notes share a label, the more it says.
    sizes = {circle: circle.size(index, path) for circle in inferred.circles_of(note, layers)}
    for circle in sorted(sizes, key=sizes.__getitem__):
        yield Fan(False, circle.relation, circle.layer, True, sizes[circle], label=circle)


def edges_of(index: Index, path: str, fan: Fan, start: int, count: int) -> list[Edge]:
    """A page of a fan."""
    if fan.total <= _SORTED_UP_TO:
        return _edges(index, path, fan, 0, _SORTED_UP_TO)[start : start + count]
    return _edges(index, path, fan, start, count)


def _edges(index: Index, path: str, fan: Fan, start: int, count: int) -> list[Edge]:
    """Some edges, chosen in the index's order and then sorted by path."""
    if fan.label:
        circle = Circle(*fan.label)
        return [
            inferred.mention(other, path) if fan.incoming else circle.edge(path, other)
            for other in circle.others(index, path, start, count)
        ]
    if fan.joined:
        edges = _joins(index, path, [fan.layer], fan.incoming)
        return [edge for edge in edges if edge.relation == fan.relation][start : start + count]
    if fan.inferred:
        note = index.note(path)
        return inferred.mentions_by(index, note, [fan.layer])[start : start + count] if note else []
    near, far = ("dst", "src") if fan.incoming else ("src", _FAR_END)
    in_fan = f"l.{near} = {ID} AND l.relation = ? AND l.layer = ?"
    chosen = index.db.column(
        f"SELECT DISTINCT {far} FROM links l WHERE {in_fan} LIMIT ? OFFSET ?",
        *(path, fan.relation, fan.layer, count, start),
    )
    return stated.links_where(
        index, f"{in_fan} AND {far} IN {EACH}", path, fan.relation, fan.layer, each(chosen)
    )
