"""A light scan of Markdown for its prose. A full parse would cost more than all of detection."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|^%%.*?(?:%%|\Z)", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"(?:[-*+>]\s+|\d+[.)]\s+)?(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_ITEM = re.compile(r"(?:>\s*){0,9}(?:[-*+]|(\d{1,3})[.)])\s+(?:\[[ xX]\]\s+)?|(?:>\s*){1,9}")
_RULE = re.compile(r"[-=*_|:\s]+")
_MARKS = frozenset("#`~-*+>|=_<0123456789")


class Block(NamedTuple):
    text: str
    level: int = 0  # of a heading
    is_step: bool = False  # an item of a numbered list


def blocks_of(body: str) -> Iterator[Block]:
    """Headings, paragraphs, list items and table rows, without code and comments."""
    lines: list[str] = []
    is_step = in_list = False
    for line in _prose_lines(body):
        text = line.strip()
        if not lines and not in_list and line.startswith(("    ", "\t")):
            continue  # indented code
        if text and not (text[0] in _MARKS and _opens_block(text)):
            in_list = in_list and (bool(lines) or line[0].isspace())
            lines.append(text)
            continue
        if lines:
            underline = {"=": 1, "-": 2}.get(text[:1], 0) if len(set(text)) == 1 else 0
            yield Block(" ".join(lines), 0 if in_list else underline, is_step)
            lines, is_step = [], False
        if not text or _RULE.fullmatch(text):
            continue
        if heading := _HEADING.match(text):
            in_list = False
            yield Block(heading[2].rstrip("# "), len(heading[1]))
        elif item := _ITEM.match(text):
            lines, is_step, in_list = [text[item.end() :]], bool(item[1]), True
        elif text[0] == "|":
            yield Block(text)
    if lines:
        yield Block(" ".join(lines), 0, is_step)


def code_of(body: str) -> str:
    """The text between fences of backticks, less its white space."""
    return "".join("".join(body.split("```")[1::2]).split())


def _opens_block(text: str) -> bool:
    if text[0] in "|<":
        return True
    return bool(_HEADING.match(text) or _ITEM.match(text) or _RULE.fullmatch(text))


def _prose_lines(body: str) -> Iterator[str]:
    if "```" in body or "~~~" in body:
        body = "\n".join(_outside_fences(body))
    if "<!--" in body or "%%" in body:
        body = _COMMENT.sub("\n\n", body)
    return iter(body.splitlines())


def _outside_fences(body: str) -> Iterator[str]:
    fence = ""
    for line in body.splitlines():
        text = line.lstrip()
        if fence:
            if text.lstrip("> ").startswith(fence):
                fence = ""
        elif opening := _FENCE.match(text):
            fence = opening[1]
            yield ""
        else:
            yield line
