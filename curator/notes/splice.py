"""Edits inside one key's valid YAML, placed by ruamel.yaml's parser marks. Lines end with LF."""

import re
from collections.abc import Collection
from typing import NamedTuple

from curator.notes import slips, yaml


class Node(NamedTuple):
    start: int
    end: int
    style: str  # a scalar's quote or block sign, else: plain, flow-list, block-list, map
    children: list["Node"]


def value_node(span: str) -> Node:
    """Where the value of the span's one key lies."""
    open_nodes = [Node(0, 0, "map", [])]
    for event in yaml.events(span + "\n"):
        kind = type(event).__name__
        start, end = event.start_mark.index, event.end_mark.index
        if kind in ("ScalarEvent", "AliasEvent"):
            end = start + len(span[start:end].rstrip())
            open_nodes[-1].children.append(
                Node(start, end, getattr(event, "style", "") or "plain", [])
            )
        elif kind == "SequenceStartEvent":
            open_nodes.append(
                Node(start, end, "flow-list" if event.flow_style else "block-list", [])
            )
        elif kind == "MappingStartEvent":
            open_nodes.append(Node(start, end, "map", []))
        elif kind in ("SequenceEndEvent", "MappingEndEvent"):
            node = open_nodes.pop()
            # A block ends, by its mark, where the next thing starts; its last child is nearer.
            last = end if end > start else node.children[-1].end
            open_nodes[-1].children.append(node._replace(end=last))
    return open_nodes[0].children[0].children[1]


def written(key: str, value: object, *, block: bool, indent: str = "") -> str:
    """A new key. Mappings are always written as blocks, lists of scalars only on request."""
    inner = f"{indent}  "
    if isinstance(value, dict) and value:
        lines = [written(yaml.spell(k), v, block=False, indent=inner) for k, v in value.items()]
    elif isinstance(value, list | tuple) and value and (block or isinstance(value[0], dict)):
        lines = [_item(item, f"{inner}- ") for item in value]
    else:
        return f"{indent}{key}: {yaml.spell(value)}"
    return "\n".join([f"{indent}{key}:", *lines])


def _item(value: object, dash: str, *, flow: bool = False, quote: str = "") -> str:
    if flow or not isinstance(value, dict) or not value:
        return dash + yaml.spell(value, quote=quote)
    pairs = (f"{yaml.spell(key)}: {yaml.spell(item)}" for key, item in value.items())
    return dash + ("\n" + " " * len(dash)).join(pairs)


def _quote_of(node: Node) -> str:
    return node.style if node.style in ("'", '"') else ""


def replaced(span: str, value: object, *, block: bool, bare: bool = False) -> str:
    node, head = value_node(span), slips.KEY.match(span)
    assert head  # the span is a key and its value
    block = node.style == "block-list" or (block and node.style != "flow-list")
    fresh = written(head[2], value, block=block, indent=head[1])
    if "\n" in fresh or node.style in ("block-list", "|", ">") or "\n" in span[: node.start]:
        comment = re.search(r"\s+#.*", span[head.end() :].partition("\n")[0])
        first, newline, rest = fresh.partition("\n")
        on_own_line = node.start == node.end or "\n" in span[: node.start]
        return first + (comment[0] if comment and on_own_line else "") + newline + rest
    text = yaml.spell(value, quote="" if bare else _quote_of(node))
    if node.start == node.end:
        return f"{span[: head.end()]} {text}{span[head.end() :].rstrip()}"
    return span[: node.start] + text + span[node.end :]


def with_comment_above(span: str) -> str:
    """For readers that would take a comment after a value as part of it."""
    end = value_node(span).end
    comment = span[end:].strip()
    return f"{comment}\n{span[:end]}" if comment.startswith("#") else span


def appended(span: str, value: object) -> str:
    """The span's list with one more item, in the style of its last."""
    node = value_node(span)
    if node.style not in ("flow-list", "block-list"):
        raise yaml.Invalid("the list is an alias")
    if not node.children:
        closing = node.end - 1
        return span[:closing].rstrip(" ") + yaml.spell(value, in_flow=True) + span[closing:]
    last = node.children[-1]
    if node.style == "flow-list":
        before = span[: last.start].rpartition("\n")[2]
        gap = " " if before.strip() else f"\n{before}"
        text = yaml.spell(value, in_flow=True, quote=_quote_of(last))
        return f"{span[: last.end]},{gap}{text}{span[last.end :]}"
    dash = span[_dash_line(span, last) :].partition("-")[0] + "- "
    flow = span[last.start : last.start + 1] == "{"
    end = _line_end(span, last.end)
    return f"{span[:end]}\n{_item(value, dash, flow=flow, quote=_quote_of(last))}{span[end:]}"


def without_items(span: str, positions: Collection[int]) -> str:
    """The span's list less some, but not all, of its items."""
    for position in sorted(positions, reverse=True):
        node = value_node(span)
        if not node.children:
            raise yaml.Invalid("the list is an alias")
        item = node.children[position]
        if node.style == "block-list":
            start, end = _dash_line(span, item) - 1, _line_end(span, item.end)
        elif position:
            start, end = node.children[position - 1].end, item.end
        else:
            start, end = item.start, node.children[1].start
        span = span[:start] + span[end:]
    return span


def with_nested(span: str, key: str, value: object) -> str:
    """The span's mapping with one of its keys set."""
    node = value_node(span)
    if not node.children:
        raise yaml.Invalid("the mapping is empty or an alias")
    flow = span[node.start] == "{"
    text = yaml.spell(value, in_flow=flow)
    for name, old in zip(node.children[::2], node.children[1::2], strict=True):
        if span[name.start : name.end].strip("\"'") == key:
            return f"{span[: name.end]}: {text}{span[max(old.end, name.end + 1) :]}"
    last = node.children[-1].end
    if flow:
        return f"{span[:last]}, {key}: {text}{span[last:]}"
    indent, end = span[: node.start].rpartition("\n")[2], _line_end(span, last)
    return f"{span[:end]}\n{indent}{key}: {text}{span[end:]}"


def _dash_line(span: str, item: Node) -> int:
    return span.rfind("\n", 0, span.rfind("-", 0, item.start)) + 1


def _line_end(span: str, offset: int) -> int:
    end = span.find("\n", offset)
    return len(span) if end < 0 else end
