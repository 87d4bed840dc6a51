"""Where a note's frontmatter lies, also when it is not quite where other tools look for it."""

import re
from typing import NamedTuple

from curator.model.note import Problem
from curator.notes.limits import Unreadable
from curator.notes.spans import NOTE_KEY

_FENCE = r"(?:```+|~~~+)"
_OPENING = re.compile(
    r"\ufeff?(?P<lead>[\ufeff\u200b]*+(?:[ \t]*(?:<!--.*-->[ \t]*)?\r?\n)*+)"
    rf"(?P<fence>{_FENCE} ?(?P<language>\w*)[ \t]*\r?\n)?"
    r"(?:(?P<rule>[ \t]*-{3,}(?:yaml)?)[ \t]*\r?\n"
    rf"(?P<inner_fence>{_FENCE} ?ya?ml[ \t]*\r?\n)?)?"
)
_CLOSING_RULE = re.compile(r"\n(?:-{3,}|\.\.\.)[ \t]*(?:\r?\n|\Z)")
_CLOSING_FENCE = re.compile(rf"\n{_FENCE}[ \t]*(?:\r?\n|\Z)")
_BLANK_LINES = re.compile(r"(?:[ \t]*\r?\n)*+")
_UNOPENED = re.compile(r"((?:title|id|type|status): .*\n(?:(?:[\w-]+:| *- |  ).*\n)+)---\r?\n")
_DISPLACED = re.compile(
    r"(?:[^`~\n]{0,200}\n){1,3}?(---\r?\n(?:[\w-]+:.*\n){0,20}?status:.*\n(?:[\w -].*\n){0,40}?---)"
    r"|(\+\+\+\r?\n(?:.*\n){0,40}?status *=)"
)
_STARTS_WITH_KEY = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]*[\w\"'][^\n:：]{0,80}[:：]")
_STARTS_AS_NOTE = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*+[a-z][\w-]*:|[\w-]+:")
_HAS_CONTENT = re.compile(r"^[ \t]*[^\s#]", re.MULTILINE)
_HAS_NOTE_KEY = re.compile(rf"^{NOTE_KEY}:", re.MULTILINE)
_DESCRIBES_A_NOTE = re.compile(r"^(?i:title|id|status|confidence): *\S", re.MULTILINE)


class Place(NamedTuple):
    start: int
    end: int
    body_start: int
    slip: str = ""  # why other tools miss it


def locate(text: str) -> Place | None:
    opening = _OPENING.match(text)
    assert opening  # every part of the pattern is optional
    start, fence, rule = opening.end(), opening["fence"], opening["rule"]
    if not fence and not rule:
        keys = _UNOPENED.match(text, start)
        return keys and Place(start, keys.end(1), keys.end(), "has no opening --- line")
    if not rule and opening["language"].lower() not in ("yaml", "yml"):
        return None
    fenced_within = opening["inner_fence"] or not rule
    closing = (_CLOSING_FENCE if fenced_within else _CLOSING_RULE).search(text, start - 1)
    if not closing:
        if rule and _STARTS_AS_NOTE.match(text, start):
            raise Unreadable("the frontmatter has no closing --- line")
        return None
    end, body_start = closing.start() + 1, closing.end()
    block = text[start:end]
    if not (_holds_keys(block) if rule else _DESCRIBES_A_NOTE.search(block)):
        return None  # prose between two rules, or a note that opens with a YAML example
    if fence or fenced_within:
        outer = _CLOSING_RULE if fenced_within else _CLOSING_FENCE
        body_start = _past(outer, text, body_start) if rule else body_start
        return Place(start, end, body_start, "is inside a code fence")
    if opening["lead"] or rule != "---":
        return Place(start, end, body_start, "does not open with --- on the first line")
    return Place(start, end, body_start)


def lookalike(text: str) -> Problem | None:
    """For a note without frontmatter: a block with a status that was surely meant as some."""
    if not (match := _DISPLACED.match(text)):
        return None
    if match[2]:
        return Problem(1, "TOML frontmatter is not read, so its status has no effect; write YAML")
    line = text.count("\n", 0, match.start(1)) + 1
    return Problem(line, "text stands above this frontmatter, so its status has no effect")


def _holds_keys(block: str) -> bool:
    return bool(
        _STARTS_WITH_KEY.match(block)
        or block.lstrip().startswith("{")
        or _HAS_NOTE_KEY.search(block)
        or not _HAS_CONTENT.search(block)
    )


def _past(closing: re.Pattern[str], text: str, offset: int) -> int:
    """The offset after a closing line, if that is the next line with anything on it."""
    blank = _BLANK_LINES.match(text, offset)
    line = blank and closing.match(text, blank.end() - 1)
    return line.end() if line else offset
