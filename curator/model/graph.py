"""Parts of the graph, as plain values."""

from msgspec import Struct

from curator.model.note import Edge, State
from curator.model.trust import Age

EXPORTS = ("json", "graphml", "mermaid")


class Node(Struct, frozen=True):
    path: str
    name: str
    title: str
    state: State
    confidence: float | None  # effective
    age: Age


class Fan(Struct, frozen=True):
    """All of a note's edges of one direction and relation."""

    incoming: bool
    relation: str
    layer: str
    inferred: bool
    total: int
    joined: bool = False  # relationship notes state these edges, not the notes at their ends
    label: tuple[str, str] | None = None  # the kind and value of the label they are inferred from


class Spoke(Struct, frozen=True):
    """One edge of a fan, and the note at its far end. No node means a ghost."""

    edge: Edge
    node: Node | None


class Subgraph(Struct, frozen=True):
    nodes: list[Node]
    edges: list[Edge]
    ambiguities: dict[str, list[str]] = {}  # by an ambiguous edge's target: what it may mean
    groups: list[list[str]] = []  # the paths in each community or cycle
