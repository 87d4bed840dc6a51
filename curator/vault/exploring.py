"""The graph and the figures."""

from collections.abc import Collection, Iterable

from curator.graph import fans, shape, stated, walks
from curator.model.errors import Refused
from curator.model.graph import EXPORTS, Fan, Node, Spoke, Subgraph
from curator.model.note import Edge, Note
from curator.model.relations import LAYERS
from curator.model.stats import Stats
from curator.model.words import suggestion
from curator.vault.base import indexed
from curator.vault.remembering import Remembering


class Exploring(Remembering):
    # Around one note

    def node(self, note: Note) -> Node:
        confidence = self.effective_confidence(note)
        return Node(note.path, note.name, note.title, note.state, confidence, self.age(note))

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
    def neighbours(
        self,
        reference: str,
        depth: int = 1,
        layers: Collection[str] = LAYERS,
        *,
        inferred: bool = False,
    ) -> Subgraph:
        """A note and those within some steps of it, the nearest first."""
        index, path = self._space.index, self.note(reference).path
        return self._subgraph(*walks.neighbourhood(index, path, depth, layers, guess=inferred))

    @indexed
    def route(
        self, start: str, end: str, layers: Collection[str] = LAYERS, *, inferred: bool = True
    ) -> Subgraph:
        """A shortest path, in order. It takes inferred edges only if stated ones make none."""
        first, last = self.note(start), self.note(end)
        for guess in (False, True) if inferred else (False,):
            if found := walks.route(self._space.index, first.path, last.path, layers, guess=guess):
                return self._subgraph(*found)
        edges = "edges" if inferred else "stated edges"
        within = "" if set(layers) >= set(LAYERS) else " in these layers"
        raise Refused(f"there is no path of {edges} from {first.name} to {last.name}{within}")

    @indexed
    def causes(self, reference: str) -> Subgraph:
        """A note and all that led to it, the nearest first."""
        causes = self._chain(reference, walks.CAUSATION, later=False)
        return self._ordered(causes, walks.CAUSATION)

    @indexed
    def effects(self, reference: str) -> Subgraph:
        """A note and all that came of it, the nearest first."""
        effects = self._chain(reference, walks.CAUSATION, later=True)
        return self._ordered(effects, walks.CAUSATION)

    @indexed
    def lineage(self, reference: str) -> Subgraph:
        """What a note replaced, the note, and what replaced it: the oldest first."""
        older, newer = (self._chain(reference, walks.SUCCESSION, later=it) for it in (False, True))
        return self._ordered([*reversed(older), *newer], walks.SUCCESSION)

    @indexed
    def dependants(self, reference: str) -> Subgraph:
        """A note and its `impact`, with the edges by which they rest on it."""
        return self._ordered([self.note(reference).path, *self.impact(reference)], walks.SUPPORT)

    # The whole graph

    @indexed
    def subgraph(self, query: str = "", layers: Collection[str] = LAYERS) -> Subgraph:
        """The notes that match a search, and the edges between them."""
        condition, parameters = self._space.search().narrowing(query)
        sql = f"SELECT path FROM notes n WHERE {condition} ORDER BY path"
        return self.among(self._space.db.column(sql, *parameters), layers)

    @indexed
    def among(self, paths: Collection[str], layers: Collection[str] = LAYERS) -> Subgraph:
        """Some notes, and the edges between them."""
        return self._subgraph(paths, stated.between(self._space.index, paths, layers))

    @indexed
    def hubs(self, limit: int, layers: Collection[str] = LAYERS) -> list[Node]:
        """The notes with the most links."""
        return self._nodes(shape.hubs(self._space.index, layers, limit))

    @indexed
    def bridges(self, limit: int, layers: Collection[str] = LAYERS) -> list[Node]:
        """The notes that the most shortest paths go through."""
        return self._nodes(shape.bridges(self._space.index, layers, limit))

    @indexed
    def orphans(self, layers: Collection[str] = LAYERS) -> list[Node]:
        """The notes in play that have no link to or from another."""
        return self._nodes(shape.orphans(self._space.index, layers))

    @indexed
    def communities(self, limit: int, layers: Collection[str] = LAYERS) -> Subgraph:
        """The largest groups of notes that link mostly to each other."""
        return self._grouped(shape.communities(self._space.index, layers)[:limit], layers)

    @indexed
    def cycles(self, limit: int, layers: Collection[str] = LAYERS) -> Subgraph:
        """Groups of notes that supersede, cause or rest on each other in a ring."""
        return self._grouped(shape.cycles(self._space.index, layers, limit), layers)

    @staticmethod
    def export(graph: Subgraph, format: str) -> str:
        """A subgraph as node-link `json`, `graphml` or `mermaid`."""
        from curator.graph.export import WRITERS

        if format not in EXPORTS:
            raise Refused(f"there is no export {format!r}. {suggestion(format, EXPORTS)}")
        return WRITERS[format](graph)

    @indexed
    def stats(self) -> Stats:
        """The dashboard's figures, with the conflicts that have been detected so far."""
        from curator.review.stats import Figures

        return Figures(self._space).stats()

    def _nodes(self, paths: Iterable[str]) -> list[Node]:
        paths = list(dict.fromkeys(paths))
        notes = self._space.index.notes(paths)
        return [self.node(notes[path]) for path in paths if path in notes]

    def _subgraph(self, paths: Iterable[str], edges: list[Edge]) -> Subgraph:
        index = self._space.index
        ambiguities = {e.target: stated.candidates(index, e) for e in edges if e.ambiguous}
        return Subgraph(self._nodes(paths), edges, ambiguities)

    def _chain(self, reference: str, order: walks.Order, *, later: bool) -> list[str]:
        return walks.chain(self._space.index, self.note(reference).path, order, later=later)

    def _ordered(self, paths: list[str], order: walks.Order) -> Subgraph:
        edges = stated.between(self._space.index, paths, order.layers)
        return self._subgraph(paths, list(filter(order.ends, edges)))

    def _grouped(self, groups: list[list[str]], layers: Collection[str]) -> Subgraph:
        whole = self.among([path for group in groups for path in group], layers)
        return Subgraph(whole.nodes, whole.edges, groups=groups)
