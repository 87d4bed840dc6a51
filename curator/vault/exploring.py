"""The graph, the figures, and the past."""

from collections.abc import Collection, Iterable

from curator.graph import fans, shape
from curator.model.graph import Fan, Node, Spoke
from curator.model.note import Note
from curator.model.stats import Stats
from curator.vault.base import indexed
from curator.vault.looking import Looking


class Exploring(Looking):
    def node(self, note: Note) -> Node:
        confidence = self.effective_confidence(note)
        return Node(note.path, note.name, note.title, note.state, confidence, self.age(note))

    def _nodes(self, paths: Iterable[str]) -> list[Node]:
        paths = list(dict.fromkeys(paths))
        notes = self._space.index.notes(paths)
        return [self.node(notes[path]) for path in paths if path in notes]

    @indexed
    def fans(self, path: str, layers: Collection[str]) -> list[Fan]:
        """A note's edges in groups: stated before inferred, the most meaningful first."""
        return fans.fans(self._space.index, path, layers)

    @indexed
    def spokes(self, path: str, fan: Fan, start: int, count: int) -> list[Spoke]:
        """A page of one of a note's fans."""
        edges = fans.edges_of(self._space.index, path, fan, start, count)
        ends = [edge.source if fan.incoming else edge.path or "" for edge in edges]
        nodes = {node.path: node for node in self._nodes(ends)}
        return [Spoke(edge, nodes.get(end)) for edge, end in zip(edges, ends, strict=True)]

    @indexed
    def hubs(self, limit: int) -> list[Node]:
        """The notes with the most links."""
        return self._nodes(shape.hubs(self._space.index, limit))

    @indexed
    def stats(self) -> Stats:
        """The dashboard's figures, with the conflicts that have been detected so far."""
        from curator.review.stats import Figures

        return Figures(self._space).stats()
