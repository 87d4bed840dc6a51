"""Markdown as rows, drawn only as far as they are read.

What other renderers drop is drawn here as it is written, because an agent reads it: HTML,
comments, link definitions, and every cell of a table.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from rich.text import Text

from curator.tui.draw.text import paragraph, plain, row, wrapped

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FIRST_PART = 4000  # characters; more than a screen, and quick to parse
_DEEPEST = 60
_LONGEST_PARAGRAPH = 20_000
_INLINE_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "link"}
_WIKILINK = re.compile(r"\[\[[^\[\]]+\]\]")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"inline_definitions": True, "maxNesting": _DEEPEST})
    return parser.enable(["table", "strikethrough"]).disable("inline")


def rendered(body: str, width: int, marks: re.Pattern[str] | None = None) -> Iterator[Text]:
    """`marks` matches the words to highlight."""
    source = body.replace("\r\n", "\n").replace("\r", "␍").lstrip("\n")
    size, started = _FIRST_PART, False
    while source.strip():
        lines = source[:size].split("\n")
        tokens = _parser().parse(source[:size])
        if any(token.level >= _DEEPEST - 2 for token in tokens):  # the parser drops what is deeper
            yield from paragraph(source, width)
            return
        if size < len(source):  # the last block may be cut short, so it waits for the next part
            starts = [i for i, token in enumerate(tokens) if not token.level and token.map]
            if len(starts) < 2:
                size *= 4
                continue
            used = sum(len(line) + 1 for line in lines[: (tokens[starts[-1]].map or [0])[0]])
            tokens, source = tokens[: starts[-1]], source[used:]
        else:
            source = ""
        if started:
            yield Text()
        yield from _Blocks(lines, width, marks).rows(tokens)
        size, started = _FIRST_PART, True


class _Blocks:
    def __init__(self, lines: list[str], width: int, marks: re.Pattern[str] | None) -> None:
        self._lines, self._width, self._marks = lines, width, marks
        self._leads: list[tuple[Text, Text]] = []  # of the next row, and of those after it

    def rows(self, tokens: list["Token"]) -> Iterator[Text]:
        style, in_table = "", False
        for position, token in enumerate(tokens):
            kind = token.type
            if position and not token.level and token.nesting >= 0:
                yield Text()
            if kind.startswith("table_"):
                in_table = token.nesting > 0
                yield from self._table(token) if in_table else ()
            elif kind == "inline" and not in_table:
                for line in _inline(token.content, style):
                    yield from self._wrapped(line)
            elif kind.startswith("heading_"):
                style = ("heading" if token.tag <= "h2" else "bold") if token.nesting > 0 else ""
            elif kind == "list_item_open":
                bullet = f"{token.info}{token.markup} " if token.info else "• "
                self._leads.append((plain(bullet, "muted"), plain(" " * len(bullet))))
            elif kind == "blockquote_open":
                self._leads.append((plain("│ ", "border"),) * 2)
            elif kind in ("list_item_close", "blockquote_close"):
                self._leads.pop()
            elif kind in ("fence", "code_block"):
                yield from self._verbatim(token.info, "muted") if token.info else ()
                yield from self._verbatim(token.content, "code")
            elif kind in ("html_block", "definition"):
                yield from self._verbatim(
                    token.content or "\n".join(self._source(token)), "warning"
                )
            elif kind == "hr":
                yield plain("─" * self._width, "border")

    def _source(self, token: "Token") -> list[str]:
        return self._lines[slice(*token.map)] if token.map else []

    def _table(self, token: "Token") -> Iterator[Text]:
        cells = [
            [plain(cell.strip()) for cell in line.strip().strip("|").split("|")]
            for line in self._source(token)
        ]
        del cells[1]  # the dashes under the header
        widths = [
            max(line[i].cell_len for line in cells if i < len(line))
            for i in range(max(map(len, cells)))
        ]
        aligned = sum(widths) + 3 * len(widths) <= self._width
        for number, line in enumerate(cells):
            for cell, width in zip(line, widths, strict=False):
                cell.pad_right((width - cell.cell_len) * aligned)
                cell.stylize("" if number else "bold")
            yield from self._wrapped(row((" │ ", "border")).join(line))

    def _verbatim(self, text: str, style: str) -> Iterator[Text]:
        for line in text.rstrip("\n").split("\n"):
            yield from self._wrapped(plain(line, style))

    def _wrapped(self, text: Text) -> Iterator[Text]:
        if self._marks:
            text.highlight_regex(self._marks, "claim")
        leads = self._leads[-8:]
        self._leads = [(rest, rest) for _, rest in self._leads]
        yield from wrapped(
            text, self._width, row(*(lead[0] for lead in leads)), row(*(lead[1] for lead in leads))
        )


def _inline(source: str, style: str) -> Iterator[Text]:
    """A paragraph's lines, with soft breaks joined."""
    if len(source) > _LONGEST_PARAGRAPH:
        yield from (plain(line, style) for line in source.split("\n"))
        return
    parser = _parser()
    line, open_styles = plain("", style), list[str]()
    for token in parser.inline.parse(source, parser, {}, []):
        kind = token.type
        if kind == "hardbreak":
            yield line
            line = plain("", style)
        elif token.nesting > 0:
            open_styles.append(_INLINE_STYLES.get(kind.removesuffix("_open"), ""))
        elif token.nesting < 0:
            open_styles.pop()
        else:
            own = {"code_inline": "code", "html_inline": "warning", "image": "muted"}.get(kind, "")
            piece = plain(
                " "
                if kind == "softbreak"
                else f"[image: {token.content}]"
                if kind == "image"
                else token.content,
                own,
            )
            for name in open_styles:
                piece.stylize(name)
            line.append_text(piece)
    line.highlight_regex(_WIKILINK, "link")
    yield line
