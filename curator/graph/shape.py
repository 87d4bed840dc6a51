"""The shape of the whole graph, by its stated edges."""

from collections.abc import Collection
from itertools import islice
from typing import TYPE_CHECKING

from curator.graph import stated, walks
from curator.model.note import IN_PLAY, Edge
from curator.store.database import one_of
from curator.store.index import Index

if TYPE_CHECKING:
    import networkx as nx

_IN_PLAY = f"n.state IN {one_of(IN_PLAY)}"
_ENDS = ("src", "dst")
_MANY_LINKS = 12
_SEED = 0  # so that one vault gives one answer
_BRIDGE_EFFORT = 250_000  # notes visited; past it, betweenness is estimated from a sample


def _degree(layers: Collection[str]) -> str:
    """SQL for the number of links between a note `n` and others."""
    joining = f"dst != src AND layer IN {stated.layer_list(layers)}"
    return " + ".join(
        f"(SELECT count(*) FROM links WHERE {end} = n.id AND {joining})" for end in _ENDS
    )


def hubs(index: Index, layers: Collection[str], limit: int) -> list[str]:
    """The notes with the most links in and out; those in play before the retired."""
    counted = f"SELECT path, {_IN_PLAY} AS in_play, {_degree(layers)} AS degree FROM notes n"
    ranking = "ORDER BY in_play DESC, degree DESC, path LIMIT ?1"
    # A note with many links has half of them at one end, which the indexes alone can tell.
    busy = " UNION ".join(
        f"SELECT {end} FROM links GROUP BY {end} HAVING 2 * count(*) >= ?2" for end in _ENDS
    )
    among_busy = f"{counted} WHERE n.id IN ({busy}) AND in_play AND degree >= ?2 {ranking}"
    found = index.db.column(among_busy, limit, _MANY_LINKS)
    return found if len(found) == limit else index.db.column(f"{counted} {ranking}", limit)


def orphans(index: Index, layers: Collection[str]) -> list[str]:
    """The notes in play with no link to or from another note."""
    return index.db.column(
        f"SELECT path FROM notes n WHERE {_IN_PLAY} AND {_degree(layers)} = 0 ORDER BY path"
    )


def communities(index: Index, layers: Collection[str]) -> list[list[str]]:
    """Groups of notes that link mostly to each other: the largest first, each led by its hub."""
    import networkx as nx

    graph = _undirected(index, layers)
    groups = [
        sorted(group, key=lambda path: (-len(graph[path]), path))
        for group in nx.community.louvain_communities(graph, seed=_SEED)
    ]
    return sorted(groups, key=lambda group: (-len(group), group))


def bridges(index: Index, layers: Collection[str], limit: int) -> list[str]:
    """The notes on the most shortest paths between others."""
    import networkx as nx

    graph = _undirected(index, layers)
    sample = max(10, _BRIDGE_EFFORT // max(len(graph), 1))
    centrality = nx.betweenness_centrality(
        graph, k=sample if sample < len(graph) else None, seed=_SEED
    )
    between = (path for path, share in centrality.items() if share)
    return sorted(between, key=lambda path: (-centrality[path], path))[:limit]


def cycles(index: Index, layers: Collection[str], limit: int) -> list[list[str]]:
    """Notes that supersede, cause or rest on each other in a ring."""
    import networkx as nx

    edges = _every_edge(index, layers)
    rings: list[list[str]] = []
    for order in (walks.SUCCESSION, walks.CAUSATION, walks.SUPPORT):
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_edges_from(filter(None, map(order.ends, edges)))
        for ring in islice(nx.simple_cycles(graph), limit):
            first = ring.index(min(ring))
            rings.append(ring[first:] + ring[:first])
    return sorted(rings)[:limit]


def _every_edge(index: Index, layers: Collection[str]) -> list[Edge]:
    return stated.leaving(index, index.db.column("SELECT path FROM notes"), layers)


def _undirected(index: Index, layers: Collection[str]) -> "nx.Graph[str]":
    import networkx as nx

    graph: nx.Graph[str] = nx.Graph()
    graph.add_edges_from(
        (edge.source, edge.path)
        for edge in _every_edge(index, layers)
        if edge.path and edge.path != edge.source
    )
    return graph
