"""Walk out from a note, reading only the edges on the way."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from curator.graph import inferred, stated
from curator.graph.inferred import Circle
from curator.model import relations
from curator.model.note import Edge
from curator.store.index import Index

Around = Callable[[list[str]], Iterable[Edge]]  # the edges that lead on from some notes
_LARGEST_CIRCLE = 25  # in a neighbourhood; a label on more notes says little about any two


class Order(NamedTuple):
    """Edges that put one note before another: a cause before its effect, the old before the new."""

    layers: tuple[str, ...]
    backward: Collection[str]  # the relations whose target comes first
    forward: Collection[str] | None  # those whose source does; None for all others in the layers

    def ends(self, edge: Edge) -> tuple[str, str] | None:
        """The earlier and the later note, if the edge is one of this order."""
        if edge.path is None or edge.layer not in self.layers:
            return None
        if edge.relation in self.backward:
            return edge.path, edge.source
        is_forward = self.forward is None or edge.relation in self.forward
        return (edge.source, edge.path) if is_forward else None


CAUSATION = Order(("causal",), ("caused-by", relations.OUTCOME_OF), None)
SUCCESSION = Order(relations.LAYERS, (relations.SUPERSEDES,), (relations.SUPERSEDED_BY,))
SUPPORT = Order(relations.LAYERS, relations.RESTS_ON, ())


class Walk:
    """A breadth-first search, one step at a time."""

    def __init__(self, start: str, around: Around) -> None:
        self._around = around
        self.reached: dict[str, Edge | None] = {start: None}  # each note, and the edge to it
        self.frontier = [start]

    def step(self) -> None:
        edges, self.frontier = self._around(self.frontier), []
        for edge in edges:
            for end in (edge.source, edge.path):
                if end is not None and end not in self.reached:
                    self.reached[end] = edge
                    self.frontier.append(end)

    def way_back(self, path: str) -> Iterator[tuple[Edge, str]]:
        """Each edge from a reached note to the start, and the note that it leads to."""
        while (edge := self.reached[path]) and edge.path:
            path = edge.source if path == edge.path else edge.path
            yield edge, path


def _around(index: Index, layers: Collection[str], guess: bool, largest: int | None) -> Around:
    """With `guess`, inferred edges too. Each circle is entered once, by whoever is first."""
    entered: set[Circle] = set()

    def around(paths: list[str]) -> Iterator[Edge]:
        yield from stated.touching(index, paths, layers)
        for _, note in sorted(index.notes(paths).items()) if guess else ():
            yield from inferred.edges_at(index, note, layers, entered, largest)

    return around


def neighbourhood(
    index: Index, path: str, depth: int, layers: Collection[str], *, guess: bool
) -> tuple[list[str], list[Edge]]:
    """The notes within some steps, the nearest first, and the edges between them."""
    around = _around(index, layers, guess, _LARGEST_CIRCLE)
    walked: list[Edge] = []

    def recording(paths: list[str]) -> list[Edge]:
        edges = list(around(paths))
        walked.extend(edges)
        return edges

    walk = Walk(path, recording)
    while depth and walk.frontier:
        walk.step()
        depth -= 1
    walked += stated.between(index, walk.frontier, layers)
    return list(walk.reached), list(dict.fromkeys(walked))


def route(
    index: Index, start: str, end: str, layers: Collection[str], *, guess: bool
) -> tuple[list[str], list[Edge]] | None:
    """A shortest path along edges of either direction, searched for from both ends."""
    there, back = (Walk(path, _around(index, layers, guess, None)) for path in (start, end))
    meeting = start if start == end else None
    while meeting is None:
        walk, other = sorted((there, back), key=lambda walk: len(walk.frontier))
        if not walk.frontier:
            return None
        walk.step()
        meeting = next((path for path in walk.frontier if path in other.reached), None)
    before, after = list(there.way_back(meeting))[::-1], list(back.way_back(meeting))
    paths = [*(path for _, path in before), meeting, *(path for _, path in after)]
    return paths, [edge for edge, _ in before + after]


def chain(index: Index, path: str, order: Order, *, later: bool) -> list[str]:
    """A note and all that come after it in an order, or before it; the nearest first."""
    walk = Walk(path, partial(_onward, index, order, later))
    while walk.frontier:
        walk.step()
    return list(walk.reached)


def _onward(index: Index, order: Order, later: bool, paths: list[str]) -> Iterator[Edge]:
    here = set(paths)
    for edge in stated.touching(index, paths, order.layers):
        if (ends := order.ends(edge)) and ends[0 if later else 1] in here:
            yield edge
