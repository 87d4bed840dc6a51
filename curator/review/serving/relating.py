"""The graph as an agent sees it: only the links between two served notes."""

from collections.abc import Collection, Iterable
from functools import partial

from curator.graph import stated
from curator.graph.walks import Walk
from curator.model.errors import Refused
from curator.model.note import SERVED, Edge
from curator.model.relations import LAYERS
from curator.model.serving import Relation, Web
from curator.model.words import suggestion
from curator.review.serving.finding import glimpse
from curator.review.serving.gate import Gate
from curator.store.database import EACH, each, one_of

_MOST_VISITED = 20_000  # notes, in search of a path


def neighbours(gate: Gate, reference: str, layers: Collection[str], most: int) -> Web:
    """The note first, then some of those that it links to, then of those that link to it."""
    start = gate.find(reference)[0].path
    walk = _walk(gate, start, layers)
    walk.step()
    paths = list(walk.reached)[: most + 1]
    return _web(gate, paths, _links(gate, "src", layers, paths))


def route(gate: Gate, origin: str, destination: str, layers: Collection[str]) -> Web:
    """A shortest path, along links of either direction."""
    start, end = (gate.find(reference)[0].path for reference in (origin, destination))
    walk = _walk(gate, end, layers)
    while start not in walk.reached and walk.frontier:
        if len(walk.reached) > _MOST_VISITED:
            raise Refused(f"no path is within {_MOST_VISITED:,} notes; try a single layer")
        walk.step()
    if start in walk.reached:
        way = list(walk.way_back(start))
        web = _web(gate, [start, *(path for _, path in way)], (edge for edge, _ in way))
        if len(web.edges) == len(way):
            return web
    raise Refused(f"no path of served notes joins {origin!r} and {destination!r}")


def _walk(gate: Gate, start: str, layers: Collection[str]) -> Walk:
    if unknown := [layer for layer in layers if layer not in LAYERS]:
        raise Refused(f"there is no layer {unknown[0]!r}. {suggestion(unknown[0], LAYERS)}")
    return Walk(start, partial(_around, gate, layers))


def _around(gate: Gate, layers: Collection[str], paths: list[str]) -> list[Edge]:
    return _links(gate, "src", layers, paths) + _links(gate, "dst", layers, paths)


def _links(gate: Gate, end: str, layers: Collection[str], paths: list[str]) -> list[Edge]:
    is_served = f"(SELECT state FROM notes WHERE id = l.{{}}) IN {one_of(SERVED)}".format
    return stated.links_where(
        gate.index,
        f"""l.{end} IN (SELECT id FROM files WHERE path IN {EACH})
        AND l.layer IN {stated.layer_list(layers or LAYERS)}
        AND {is_served("src")} AND {is_served("dst")}""",
        each(paths),
    )


def _web(gate: Gate, paths: list[str], edges: Iterable[Edge]) -> Web:
    notes = {path: note for path, note in gate.index.notes(paths).items() if gate.admits(note)}
    return Web(
        [glimpse(gate, notes[path]) for path in paths if path in notes],
        [
            Relation(edge.source, edge.path, edge.relation, edge.layer)
            for edge in edges
            if edge.path and edge.path in notes and edge.source in notes
        ],
    )
