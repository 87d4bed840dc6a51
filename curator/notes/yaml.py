"""YAML in which every scalar stays text, so that `0123` and `1.10` read as typed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import yaml_rs

from curator.notes import limits
from curator.notes.limits import Unreadable

Value = str | list["Value"] | dict[str, "Value"] | None
Anchors = dict[str, tuple[Value, int]]

NULLS = frozenset({"", "~", "null", "Null", "NULL"})

# The native parser types its scalars, expands aliases and recurses. It only gets text where
# none of that can matter; the rest goes through ruamel.yaml's events.
_NOT_FOR_NATIVE = re.compile(r"[&*!?\t\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NOR_WITH = (":,", ":]", ":}", " " * 48)
_DEEP_LIST = re.compile(r"- (?: *- ){7}")
_LOSSY_WHEN_TYPED = re.compile(
    r"(?<![\w.:/+-])(?:[+-]?(?:\.\w|_)|\+\d|-0|-?0[\w]|-?\d[\d.]*[eE_]|-?\d+\.(?:\d*0)?(?!\d)"
    r"|-?0\.0000|-?[\d.]{16}|True|TRUE|False|FALSE)"
)
_NEEDS_QUOTES = re.compile(
    r"""^[\s\-?:,\[\]{}#&*!|>'"%@`]|[\s:]$|:\s|\s#|^$"""
    r"|^(?:[-+]?\.?\d[\d_.:]*(?:[eE][-+]?\d+)?|0[xob]\w+|\d{4}-\d\d?-\d\d?(?:[Tt ].*)?"
    r"|(?i:null|true|false|yes|no|on|off|y|n|[-+]?\.inf|\.nan)|~|=|<<)$"
)
_TOO_DEEP = re.compile(rf"[\[{{]{{{limits.NESTING + 1}}}")
_SEMVER = re.compile(r"\d+\.\d+\.\d+")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


class Invalid(Exception):
    """The text is not YAML."""


class _Retyped(Exception):
    """The native parser's reading of a scalar cannot be turned back into what was written."""


def load(text: str, anchors: Anchors | None = None) -> Value:
    if not _NOT_FOR_NATIVE.search(text) and _suits_native(text):
        with suppress(yaml_rs.YAMLDecodeError, _Retyped):  # ruamel.yaml has the last word
            return _as_text(yaml_rs.loads(text, parse_datetime=False), text)
    return load_by_events(text, {} if anchors is None else anchors)


def load_keys(text: str) -> dict[str, Value] | None:
    """A block of unquoted keys without comments, anchors or tags, if the native parser can tell."""
    try:
        mapping = yaml_rs.loads(text, parse_datetime=False) if _suits_native(text) else None
        if not isinstance(mapping, dict):
            return None
        for key, value in mapping.items():
            if type(key) is not str:
                return None
            if isinstance(value, int | float):  # as typed, after its key
                mapping[key] = f"\n{text}".partition(f"\n{key}:")[2].split(maxsplit=1)[0]
            elif type(value) is not str:
                mapping[key] = _as_text(value, text)
    except (yaml_rs.YAMLDecodeError, _Retyped):
        return None
    return mapping


def _suits_native(text: str) -> bool:
    brackets = text.count("[") + text.count("{")
    return (
        brackets < 24 and not any(map(text.__contains__, _NOR_WITH)) and not _DEEP_LIST.search(text)
    )


def _as_text(value: Any, source: str) -> Value:
    kind = type(value)
    if kind is str or value is None:
        return value  # type: ignore[no-any-return]
    if kind is list:
        return [item if type(item) is str else _as_text(item, source) for item in value]
    if kind is dict:
        if any(type(key) is not str for key in value):
            raise _Retyped
        return {k: v if type(v) is str else _as_text(v, source) for k, v in value.items()}
    if _LOSSY_WHEN_TYPED.search(source):
        raise _Retyped
    return str(value).lower()


def events(text: str) -> Iterator[Any]:
    """ruamel.yaml's parser events, whose marks say where each value starts and ends."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        yield from YAML(typ="safe", pure=True).parse(text)
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        raise Invalid(getattr(error, "problem", None) or str(error).partition("\n")[0]) from None


def load_by_events(text: str, anchors: Anchors) -> Value:
    too_deep = Unreadable(f"frontmatter nests deeper than {limits.NESTING} levels")
    if _TOO_DEEP.search(text):  # the scanner would take seconds to look through such a run
        raise too_deep
    open_values: list[tuple[Any, list[Value], int]] = [(None, [], 0)]
    size = 0
    value: Value
    for event in events(text):
        kind, size_before = type(event).__name__, size
        if kind in ("SequenceStartEvent", "MappingStartEvent"):
            if len(open_values) > limits.NESTING + 1:
                raise too_deep
            open_values.append((event, [], size))
            continue
        if kind == "ScalarEvent":
            value = None if not event.style and event.value in NULLS else event.value
            if value and re.search("[\ud800-\udfff]", value):
                value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            size += 1
        elif kind == "AliasEvent":
            if event.anchor not in anchors:
                raise Invalid(f"*{event.anchor} names no anchor")
            value, unfolded = anchors[event.anchor]
            size += unfolded
        elif kind in ("SequenceEndEvent", "MappingEndEvent"):
            event, children, size_before = open_values.pop()
            value = children if kind == "SequenceEndEvent" else _paired(children)
            size += 1
        else:
            continue
        if size > limits.EXPANDED_VALUES:
            raise Unreadable(f"aliases expand to more than {limits.EXPANDED_VALUES:,} values")
        if event.anchor and kind != "AliasEvent":
            anchors[event.anchor] = (value, size - size_before)
        open_values[-1][1].append(value)
    documents = open_values[0][1]
    if len(documents) > 1:
        raise Invalid("it holds more than one document")
    return documents[0] if documents else None


def _paired(children: list[Value]) -> Value:
    mapping: dict[str, Value] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if isinstance(key, list | dict):
            raise Invalid("a key is not text")
        if mapping.setdefault(key or "", value) != value:
            raise Invalid(f"the key {key} is repeated with another value")
    return mapping


def spell(value: object, *, in_flow: bool = False, quote: str = "") -> str:
    """One line of YAML that any parser reads back as `value`."""
    if isinstance(value, list | tuple):
        return "[" + ", ".join(spell(item, in_flow=True) for item in value) + "]"
    if isinstance(value, dict):
        pairs = (f"{spell(k, in_flow=True)}: {spell(v, in_flow=True)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    if value is None:
        return "null"
    text = str(textual(value))
    if not isinstance(value, str):
        return f"{quote}{text}{quote}" if isinstance(value, date) else text
    printable = not _UNPRINTABLE.search(text)
    if quote == "'" and printable:
        return "'" + text.replace("'", "''") + "'"
    plain = _SEMVER.fullmatch(text) or not _NEEDS_QUOTES.search(text)
    if plain and printable and not quote and not (in_flow and re.search(r"[,\[\]{}?]", text)):
        return text
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", escaped) + '"'


def textual(value: object) -> Value:
    """What `load` gives for a Python value once it is written."""
    match value:
        case None | str():
            return value
        case list() | tuple():
            return [textual(item) for item in value]
        case dict():
            return {str(key): textual(item) for key, item in value.items()}
        case datetime():
            return value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return str(value).lower()


def typed(value: Value) -> Any:
    """The inverse of `textual`, for values copied between notes: `90` is a number again."""
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if value in ("true", "false"):
        return value == "true"
    for parse in (int, float, date.fromisoformat, datetime.fromisoformat):
        try:
            if value and value[-1] not in "nf" and textual(parsed := parse(value)) == value:
                return parsed
        except (ValueError, OverflowError):
            continue
    return value
