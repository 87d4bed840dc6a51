"""Rows of text. Everything from a vault passes through `plain`, so it can only ever be text."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.text import Text

from curator.model.words import visible

Rows = Iterable[Text]
Drawing = Callable[[int], Rows]  # given a width in cells
_WORD = re.compile(r" *[^ ]+| +")


def plain(text: str, style: str = "") -> Text:
    text = visible(text).expandtabs(4).replace("\n", " ")
    if not text.isascii():  # terminals disagree on how wide these make an emoji
        text = text.replace("\ufe0f", "").replace("\u200d", "")
    return Text(text, style=style, end="")


def row(*parts: str | Text | tuple[str, str]) -> Text:
    """Parts in a row: text, or text and its style."""
    joined = Text(end="")
    for part in parts:
        if not isinstance(part, Text):
            part = plain(part) if isinstance(part, str) else plain(*part)
        joined.append_text(part)
    return joined


def fitted(text: Text, width: int) -> Text:
    """Exactly `width` cells."""
    text = row(text)
    text.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return text if width > 0 else row()


def spread(left: Text, right: Text, width: int) -> Text:
    """One text at each end of a row; the left one gives way."""
    return (
        row(fitted(left, width - right.cell_len - 1), " ", right) if right else fitted(left, width)
    )


def wrapped(
    text: Text, width: int, first: Text | str = "", rest: Text | str | None = None
) -> Iterator[Text]:
    """`first` leads the first row, and `rest`, or blanks as wide, the others."""
    first = row(first)
    room = max(width - first.cell_len, 4)
    rest = " " * first.cell_len if rest is None else rest
    if text.cell_len <= room:
        yield row(first, text)
        return
    for number, (start, end) in enumerate(_breaks(text.plain, room)):
        yield row(rest if number else first, text[start:end])


def _breaks(text: str, room: int) -> Iterator[tuple[int, int]]:
    start = used = 0
    for word in _WORD.finditer(text):
        piece, at = word[0], word.start()
        if used and used + cell_len(piece) > room:
            yield start, at
            piece = piece.lstrip(" ")
            start, used = word.end() - len(piece), 0
        if cell_len(piece) > room:
            *whole, piece = chop_cells(piece, room)
            for part in whole:
                yield start, start + len(part)
                start += len(part)
        used += cell_len(piece)
    yield start, len(text)


def paragraph(text: str, width: int, style: str = "") -> Iterator[Text]:
    for line in text.split("\n"):
        yield from wrapped(plain(line.removesuffix("\r"), style), width)


def rule(title: str, width: int) -> Text:
    label = plain(f" {title} " if title else "", "muted")
    return row(("──", "border"), label, ("─" * (width - 2 - label.cell_len), "border"))


def beside(columns: list[Rows], widths: list[int], gap: Text) -> Iterator[Text]:
    for cells in zip_longest(*columns, fillvalue=Text()):
        yield gap.join(map(fitted, cells, widths))


def bar(share: float, width: int, style: str) -> Text:
    filled = max(round(share * width), share > 0)
    return row(("━" * filled, style), ("─" * (width - filled), "border"))
