"""Differences, raw, with the changed words picked out."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest

from rich.text import Text

from curator.model.diff import Hunk, differences, hunks, lines_of
from curator.model.plan import DropCache, Move, Plan, Write
from curator.model.words import counted, listed
from curator.tui.draw.note import short_name, warning
from curator.tui.draw.text import beside, paragraph, plain, row, rule, wrapped

_TOKEN = re.compile(r"\w+(?:[.,:'-]\w+)*|\s+|.")
_BOOKKEEPING = re.compile(r"reviewed|review_note|previous_|---|\s")
_MOST_TOKENS = 5000


def compared(
    old: str, new: str, styles: tuple[str, str], *, brackets: bool = False
) -> tuple[Text, Text]:
    """Both texts, each with the words that the other lacks in its style."""
    sides = [_TOKEN.findall(plain(text).plain) for text in (old, new)]
    if max(map(len, sides)) > _MOST_TOKENS:
        return plain(old), plain(new)
    stretches: list[list[int]] = []
    for stretch in differences(*sides):
        # Two changes with only a space between them read better as one.
        if stretches and not "".join(sides[0][stretches[-1][1] : stretch[0]]).strip():
            stretches[-1][1::2] = stretch[1::2]
        else:
            stretches.append(list(stretch))
    drawn = [Text(end=""), Text(end="")]
    for side, (text, tokens, style) in enumerate(zip(drawn, sides, styles, strict=True)):
        done = 0
        for start, end in (stretch[2 * side : 2 * side + 2] for stretch in stretches):
            words = "".join(tokens[start:end])
            lead, core = words[: len(words) - len(words.lstrip())], words.strip()
            text.append("".join(tokens[done:start]) + lead)
            text.append(f"‹{core}›" if brackets and core else core, style)
            text.append(words[len(lead) + len(core) :])
            done = end
        text.append("".join(tokens[done:]))
    return drawn[0], drawn[1]


def _line_pairs(hunk: Hunk) -> Iterator[tuple[Text | None, Text | None]]:
    from rapidfuzz.fuzz import ratio

    for old, new in zip_longest(
        *([line.rstrip("\r\n") for line in side] for side in (hunk.removed, hunk.added))
    ):
        if old and new and ratio(old[:2000], new[:2000]) > 50:
            left, right = compared(old, new, ("removed.words", "added.words"))
            left.style, right.style = "removed", "added"
            yield left, right
        else:
            yield (
                None if old is None else plain(old, "removed"),
                None if new is None else plain(new, "added"),
            )


def _signed(line: Text | None, sign: str, width: int) -> list[Text]:
    style = {"-": "removed", "+": "added"}.get(sign, "")
    return [] if line is None else list(wrapped(line, width, plain(f"{sign} ", style)))


def _laid_out(
    pairs: Iterator[tuple[Text | None, Text | None]], signs: str, width: int, two_columns: bool
) -> Iterator[Text]:
    if two_columns:
        half = (width - 3) // 2
        for left, right in pairs:
            columns = [_signed(left, signs[0], half), _signed(right, signs[1], half)]
            yield from beside([*columns], [half, half], row((" │ ", "border")))
        return
    added = []
    for left, right in pairs:
        yield from _signed(left, signs[0], width)
        added.append(right)
    for line in added if signs.strip() else ():
        yield from _signed(line, signs[1], width)


def _context(lines: Sequence[str], width: int, two_columns: bool) -> Iterator[Text]:
    texts = (plain(line.rstrip("\r\n"), "muted") for line in lines)
    return _laid_out(((text, text) for text in texts), "  ", width, two_columns)


def text_diff(
    before: str,
    after: str,
    width: int,
    *,
    two_columns: bool = False,
    context: int = 2,
    left_out: Collection[int] | None = None,
    current: int = 0,
) -> Iterator[Text]:
    """With `left_out`, each hunk gets a header that says whether it is chosen."""
    old, found, shown = lines_of(before), hunks(before, after), 0
    for number, hunk in enumerate(found):
        start = max(hunk.start - context, shown)
        if left_out is not None:
            box = ("[ ] left out", "warning") if number in left_out else ("[x] accepted", "good")
            title = row(
                ("▌" if number == current else " ", "accent"),
                (f"hunk {number + 1} of {len(found)} ", "bold"),
                box,
                " ",
            )
            yield row(title, ("─" * (width - title.cell_len), "border"))
        elif number and start > shown and context:
            yield plain("  ⋯", "muted")
        yield from _context(old[start : hunk.start], width, two_columns)
        yield from _laid_out(_line_pairs(hunk), "-+", width, two_columns)
        following = found[number + 1].start if number + 1 < len(found) else len(old)
        shown = min(hunk.end + context, following)
        yield from _context(old[hunk.end : shown], width, two_columns)


def consequences(plan: Plan, width: int) -> Iterator[Text]:
    if plan.impact:
        resting = f"{counted(len(plan.impact), 'note')} rest{'s' * (len(plan.impact) == 1)}"
        yield from warning(
            f"{resting} on this, directly or not: {listed(map(short_name, plan.impact), 12)}", width
        )
    if plan.further:
        yield from warning(f"Also changes {listed(map(short_name, plan.further), 12)}", width)
    for notice in plan.notices:
        yield from warning(notice, width, "muted")


def gist(plan: Plan, only: str | None = None) -> Iterator[Text]:
    """A row for each note: the lines that it gains, apart from bookkeeping, and where it goes."""
    moved = {step.path: step.to for step in plan.steps if isinstance(step, Move)}
    for step in plan.steps:
        if isinstance(step, Write) and step.path.endswith(".md") and only in (None, step.path):
            found = hunks(step.before or "", step.after or "")
            added = [
                line.strip()
                for hunk in found
                for line in hunk.added
                if not _BOOKKEEPING.match(line)
            ]
            added.sort(key=lambda line: not line.startswith("status"))
            removed = sum(len(hunk.removed) for hunk in found)
            if step.before is None:
                words = "new"
            elif added:
                words = "  ".join(f"+ {line}" for line in added[:3])
            else:
                words = f"loses {counted(removed, 'line')}" if removed else "stamped"
            to = moved.get(step.path) or moved.get(step.path.rpartition("/")[0])
            where = f"  → {to.partition('/')[0]}/" if to else ""
            yield row((f"{short_name(step.path)}  ", "muted"), (words, "added"), (where, "accent"))


def plan_diff(plan: Plan, width: int, *, two_columns: bool = False) -> Iterator[Text]:
    moved = {step.path: step.to for step in plan.steps if isinstance(step, Move)}
    notes_first = sorted(plan.steps, key=lambda step: not step.path.endswith(".md"))
    for step in notes_first:
        if isinstance(step, Write):
            fate = " (new)" if step.before is None else " (removed)" if step.after is None else ""
            yield rule(_tail(step.path, width - 6 - len(fate)) + fate, width)
            yield from text_diff(
                step.before or "", step.after or "", width, two_columns=two_columns, context=0
            )
            if step.path in moved:
                yield from wrapped(plain(moved.pop(step.path), "accent"), width, "→ ")
        elif isinstance(step, Move) and step.path in moved:
            yield from wrapped(row(step.path, (f" → {step.to}", "accent")), width)
        elif isinstance(step, DropCache):
            yield from paragraph(
                f"Deletes the cache {step.path}, which would hide this.", width, "muted"
            )


def _tail(path: str, most: int) -> str:
    return path if len(path) <= most else "…" + path[-max(most - 1, 1) :]
