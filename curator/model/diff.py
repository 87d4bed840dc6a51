"""Differences between two texts, by line."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from curator.model.plan import DropCache, Move, Plan, Write


class Hunk(Struct, frozen=True):
    """Lines `start` to `end` of the old text, counted from 0, and what replaces them."""

    start: int
    end: int
    removed: tuple[str, ...]
    added: tuple[str, ...]


def lines_of(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only a line feed ends one."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """The start and end in `old`, then in `new`, of each stretch where they differ."""
    from rapidfuzz.distance import Indel

    old_end = new_end = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if block.a > old_end or block.b > new_end:
            yield old_end, block.a, new_end, block.b
        old_end, new_end = block.a + block.size, block.b + block.size


def hunks(before: str, after: str) -> list[Hunk]:
    old, new = lines_of(before), lines_of(after)
    return [
        Hunk(start, end, tuple(old[start:end]), tuple(new[new_start:new_end]))
        for start, end, new_start, new_end in differences(old, new)
    ]


def with_hunks(before: str, after: str, chosen: Collection[int]) -> str:
    """`before` with only the chosen hunks of the change to `after`."""
    lines = lines_of(before)
    for number, hunk in reversed(list(enumerate(hunks(before, after)))):
        if number in chosen:
            lines[hunk.start : hunk.end] = hunk.added
    return "".join(lines)


def unified(path: str, before: str | None, after: str | None) -> str:
    from difflib import unified_diff

    lines = unified_diff(
        lines_of(before or ""),
        lines_of(after or ""),
        "/dev/null" if before is None else f"a/{path}",
        "/dev/null" if after is None else f"b/{path}",
    )
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def plan_diff(plan: Plan) -> str:
    parts = []
    for step in plan.steps:
        match step:
            case Write(path, before, after):
                parts.append(unified(path, before, after))
            case Move(path, to):
                parts.append(f"move {path} -> {to}\n")
            case DropCache(path):
                parts.append(f"delete cache {path}\n")
    return "".join(parts)
