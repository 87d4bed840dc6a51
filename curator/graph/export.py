"""A subgraph in the formats of other tools. No note's text can break out of its place in one."""

import json
import re
from collections.abc import Callable
from xml.etree import ElementTree

import msgspec

from curator.model.graph import Subgraph
from curator.model.note import RETIRED, Edge
from curator.model.words import visible

Attributes = dict[str, str | float | bool]
_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
_GRAPHML_TYPES = {str: "string", float: "double", int: "double", bool: "boolean"}
_NOT_XML = re.compile("[\ufffe\uffff]")
_MERMAID_SYNTAX = re.compile(r"[^\w .,-]|\b_|_\b")
_GHOST = "ghost"


def _end(edge: Edge) -> str:
    """The id of an edge's far end. No note's path starts with a slash."""
    return edge.path or f"/{edge.target}"


def _nodes(graph: Subgraph) -> dict[str, Attributes]:
    nodes: dict[str, Attributes] = {
        node.path: {k: v for k, v in msgspec.to_builtins(node).items() if v is not None}
        for node in graph.nodes
    }
    for number, group in enumerate(graph.groups, 1):
        for path in group:
            nodes[path].setdefault("group", number)
    for edge in graph.edges:
        if edge.path is None:
            nodes[_end(edge)] = {"name": edge.target, "state": _GHOST, "ambiguous": edge.ambiguous}
    return nodes


def _attributes(edge: Edge) -> Attributes:
    return {"relation": edge.relation, "layer": edge.layer, "inferred": edge.inferred}


def node_link(graph: Subgraph) -> str:
    """What networkx's `node_link_graph` reads."""
    nodes = [{"id": name, **attributes} for name, attributes in _nodes(graph).items()]
    edges = [{"source": e.source, "target": _end(e), **_attributes(e)} for e in graph.edges]
    whole = {"directed": True, "multigraph": True, "graph": {}, "nodes": nodes, "edges": edges}
    return json.dumps(whole, indent=2)


def graphml(graph: Subgraph) -> str:
    root = ElementTree.Element("graphml", xmlns=_GRAPHML)
    body = ElementTree.Element("graph", edgedefault="directed")
    declared = set()

    def add(kind: str, attributes: Attributes, **ends: str) -> None:
        element = ElementTree.SubElement(body, kind, {k: _xml(v) for k, v in ends.items()})
        for name, value in attributes.items():
            if name not in declared:
                declared.add(name)
                key = {"for": kind, "attr.name": name, "attr.type": _GRAPHML_TYPES[type(value)]}
                ElementTree.SubElement(root, "key", {"id": name, **key})
            text = _xml(value) if isinstance(value, str) else json.dumps(value)
            ElementTree.SubElement(element, "data", key=name).text = text

    for name, attributes in _nodes(graph).items():
        add("node", attributes, id=name)
    for edge in graph.edges:
        add("edge", _attributes(edge), source=edge.source, target=_end(edge))
    root.append(body)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, "unicode")
    return text.encode("ascii", "xmlcharrefreplace").decode()  # right in any terminal's encoding


def _xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", visible(text))


def mermaid(graph: Subgraph) -> str:
    nodes = _nodes(graph)
    ids = {name: f"n{number}" for number, name in enumerate(nodes)}
    lines = ["flowchart LR", "  classDef faint stroke-dasharray: 4 4"]
    for name, node in nodes.items():
        faint = ":::faint" if node["state"] in (_GHOST, *RETIRED) else ""
        lines.append(f"  {ids[name]}[{_label(str(node.get('title') or node['name']))}]{faint}")
    for edge in graph.edges:
        arrow = "-.->" if edge.inferred else "-->"
        lines.append(f"  {ids[edge.source]} {arrow}|{_label(edge.relation)}| {ids[_end(edge)]}")
    return "\n".join(lines)


def _label(text: str) -> str:
    escaped = _MERMAID_SYNTAX.sub(lambda match: f"#{ord(match[0])};", visible(text))
    return f'"{escaped}"'


WRITERS: dict[str, Callable[[Subgraph], str]] = {
    "json": node_link,
    "graphml": graphml,
    "mermaid": mermaid,
}
