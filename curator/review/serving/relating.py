"""The graph as an agent sees it: only the links between two served notes."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from curator.graph import stated, walks
from curator.model.errors import Refused
from curator.model.note import SERVED, Edge
from curator.model.relations import LAYERS
from curator.model.serving import Relation, Web
from curator.model.words import suggestion
from curator.review.serving.finding import glimpse
from curator.review.serving.gate import Gate
from curator.store.database import Database, one_of


def neighbours(gate: Gate, reference: str, layers: Collection[str], most: int) -> Web:
    """The note first, then those that it links to, then those that link to it."""
    start, layers = gate.find(reference)[0].path, _checked(layers)
    with _only_served_links(gate.index.db):
        walk = walks.Walk(start, lambda paths: stated.touching(gate.index, paths, layers))
        walk.step()
        paths = list(walk.reached)[: most + 1]
        edges = stated.between(gate.index, paths, layers)
    return _web(gate, paths, edges)


def route(gate: Gate, origin: str, destination: str, layers: Collection[str]) -> Web:
    """A shortest path, along links of either direction."""
    start, end = (gate.find(reference)[0].path for reference in (origin, destination))
    with _only_served_links(gate.index.db):
        found = walks.route(gate.index, start, end, _checked(layers), guess=False)
    # A file on the way may have been retired since the index read it.
    if found and len((web := _web(gate, *found)).nodes) == len(found[0]):
        return web
    raise Refused(f"no path of served notes joins {origin!r} and {destination!r}")


def _checked(layers: Collection[str]) -> Collection[str]:
    if unknown := [layer for layer in layers if layer not in LAYERS]:
        raise Refused(f"there is no layer {unknown[0]!r}. {suggestion(unknown[0], LAYERS)}")
    return layers or LAYERS


@contextmanager
def _only_served_links(db: Database) -> Iterator[None]:
    """Let the graph's own queries see no other link."""
    # A temporary view hides the table of its name, and only from this thread's connection.
    db.run(
        f"""CREATE TEMP VIEW links AS SELECT * FROM main.links l
        WHERE (SELECT state FROM notes WHERE id = l.src) IN {one_of(SERVED)}
        AND (SELECT state FROM notes WHERE id = l.dst) IN {one_of(SERVED)}"""
    )
    try:
        yield
    finally:
        db.run("DROP VIEW temp.links")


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
