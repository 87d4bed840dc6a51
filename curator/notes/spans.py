"""Frontmatter as one span of text for each top-level key, so that a bad key costs only itself."""

import re
from functools import lru_cache
from typing import NamedTuple

from curator.notes import slips, yaml
from curator.notes.yaml import Anchors, Value

NOTE_KEY = (
    r"(?i:title|id|status|type|tags|confidence|summary|created|updated|date|last_verified"
    r"|freshness_days|supersedes|superseded_by)"
)
_SIMPLE = re.compile(r"([A-Za-z_][\w-]*): +([A-Za-z0-9][\w .,/()'+%-]*?(?::\d[\w.:+-]*)?)(?<! ) *")
_MISINDENTED = re.compile(rf"\n(?=[ \t]+(?:{NOTE_KEY}|[a-z]+_[a-z_]+|aliases|related):(?:\s|$))")
_HAS_ITS_VALUE = re.compile(r"[^\n]*?:[ \t]+[^\s|>#].*|.*(?:\n[ \t]*- [^\n:]*)+")
_STRAY = re.compile(r"\n(?=//|<!--|```|~~~)")
_KEY_LINE = re.compile(r"^([ \t]*)[^\s#\-\]}][^\n:：]*[:：]", re.MULTILINE)
_OPENS = re.compile(r"""[^\n:]*: +["'\[{]""")
# Keys in curator's own spelling, and no comment, anchor, tag, brace, block text or control.
_ORDINARY_LINE = r"[^#&*!?{}|>\x00-\x1f\x7f-\xa0\u2028\u2029\ufeff]*+\n"
_ORDINARY = re.compile(
    rf"(?:[a-z][a-z0-9_]*+:(?=[ \n]){_ORDINARY_LINE}(?:[ -]{_ORDINARY_LINE})*+)++"
)
_MOST_LINES_REJOINED = 40
_SHORT = 200  # characters


class Reading(NamedTuple):
    key: str  # as curator looks it up; empty for a stray line
    value: Value
    rewritten: str | None = None  # the YAML that was meant, where that is not what is there
    fault: str | None = None  # why other tools' parsers fail on it
    lost: bool = False


class Span(NamedTuple):
    start: int
    end: int  # before its last line end, and before the comments and blank lines that follow
    reading: Reading


@lru_cache(maxsize=1024)
def canonical(key: str) -> str:
    """`lastVerified`, `Last-Verified` and `last_verified` are one key."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key.strip("\"' \xa0"))
    return re.sub(r"[- ]", "_", words).lower()


def indent_of(block: str) -> str:
    """The spaces that all of a block's keys start with."""
    return min((lead.partition("\t")[0] for lead in _KEY_LINE.findall(block)), default="")


@lru_cache(maxsize=8)
def _boundary(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?=[ \t]{{0,{indent}}}[^\s#\-\]}}][^\n:：]*[:：])")


def read_whole(block: str) -> dict[str, Value] | None:
    """What all spans read as, in one parse, if the block is so ordinary that none needs mending."""
    if "[[" in block or not _ORDINARY.fullmatch(block):
        return None
    fields = yaml.load_keys(block)
    key_lines = block.count("\n") - block.count("\n ") - block.count("\n-")
    if fields is None or len(fields) != key_lines:
        return None
    lists = map(fields.__getitem__, slips.LIST_KEYS.intersection(fields))
    return None if any(map(slips.labels_meant, lists)) else fields


def split(block: str) -> list[Span]:
    """The spans of a frontmatter block, which ends with a line end."""
    first_key = None if block[:1].isalpha() else _KEY_LINE.search(block)
    chunks = _boundary(len(first_key[1]) if first_key else 0).split(block[:-1])
    anchors: Anchors | None = {} if "&" in block and re.search(r"[\s\[,]\*\w", block) else None
    spans, start = [], 0
    chunks.reverse()
    while chunks:
        chunk = chunks.pop()
        if anchors is None and len(chunk) < _SHORT and (reading := _read_clean(chunk)):
            spans.append(Span(start, start + len(chunk), reading))
            start += len(chunk) + 1
            continue
        text = chunk.removesuffix("\r")
        if "\n" in chunk or not chunk[:1].isalpha():
            text = _without_trailing_comments(chunk)
        if text.strip() and text.lstrip()[0] != "#":
            reading = read(text.replace("\r\n", "\n"), anchors)
            if reading.fault and (recut := _recut(chunk, reading.key, chunks)):
                chunks += reversed(recut)
                continue
            spans.append(Span(start, start + len(text), reading))
        elif text.strip():  # comments, then a line that belongs to no key
            spans.append(Span(start, start + len(text), _stray()))
        start += len(chunk) + 1
    return spans


def _without_trailing_comments(chunk: str) -> str:
    lines = chunk.split("\n")
    while lines and (not lines[-1].strip() or lines[-1][0] == "#"):
        lines.pop()
    if all(line.lstrip()[:1] in ("", "#") for line in lines):
        return ""
    return "\n".join(lines).removesuffix("\r")


def _recut(chunk: str, key: str, following: list[str]) -> list[str]:
    """Other boundaries for a chunk that is no YAML as it was cut, taking from `following`."""
    parts = _MISINDENTED.split(chunk)
    if len(parts) > 1 and _HAS_ITS_VALUE.fullmatch(parts[0]):
        return parts
    if len(parts := _STRAY.split(chunk)) > 1 and not _OPENS.match(parts[0]):
        return parts
    first_line, newline, rest = chunk.partition("\n")
    is_whole = slips.TOKEN_KEY.fullmatch(key) and _HAS_ITS_VALUE.fullmatch(first_line)
    if is_whole and newline and rest[:1].isalnum() and not _OPENS.match(chunk):
        return [first_line, rest]  # one token does not run on into the next line
    if _OPENS.match(chunk):  # a quotation or bracket may go on over lines that look like keys
        joined = chunk
        for taken, more in enumerate(reversed(following[-_MOST_LINES_REJOINED:]), 1):
            joined += f"\n{more}"
            if more.rstrip()[-1:] in "\"']}" and not read(joined.replace("\r", ""), {}).fault:
                del following[-taken:]
                return [joined]
    return []


def _stray() -> Reading:
    return Reading("", None, fault="this line belongs to no key", lost=True)


@lru_cache(maxsize=8192)
def _read_clean(chunk: str) -> Reading | None:
    """A chunk that is a valid key and nothing more. The same ones recur all over a vault."""
    if not chunk[:1].isalpha() or chunk[-1].isspace() or "#" in chunk or "\r" in chunk:
        return None
    reading = read(chunk, None)
    return None if reading.fault else reading


def read(text: str, anchors: Anchors | None) -> Reading:
    if simple := _SIMPLE.fullmatch(text):
        return Reading(canonical(simple[1]), None if simple[2] in yaml.NULLS else simple[2])
    head = slips.KEY.match(text)
    if not head:
        return _stray()
    key = canonical(head[2] or head[4])
    fault = value = None
    try:
        value = _value_of(text, anchors)
        if key in slips.LIST_KEYS and (labels := slips.labels_meant(value)):
            return Reading(key, list(labels), f"{head[0]} {yaml.spell(labels)}")
        if not slips.MISREAD.search(text):
            return Reading(key, value)
    except yaml.Invalid as error:
        fault = str(error)
    for rewritten in slips.mended(text, key, head.end(), aliased=anchors is not None):
        try:
            meant = _value_of(rewritten, anchors)
        except yaml.Invalid:
            continue
        if fault is None and meant == value:
            break
        return Reading(key, meant, rewritten, fault)
    return Reading(key, value, fault=fault, lost=fault is not None)


def _value_of(text: str, anchors: Anchors | None) -> Value:
    mapping = yaml.load(text + "\n", anchors)
    if not isinstance(mapping, dict) or len(mapping) != 1:
        raise yaml.Invalid("a space must follow the colon")
    return next(iter(mapping.values()))
