"""Quote untrusted text in Markdown so that it stays short, and stays text."""

import re

_MOST_LINES = 10
_LINES_BEFORE = 3
_LONGEST_LINE = 200


def inline(text: str, limit: int = 60) -> str:
    one_line = " ".join(text.replace("`", "'").split())
    return f"`{_shortened(one_line, limit)}`"


def fenced(text: str, around: str = "", heading: str = "") -> str:
    """A code block: `heading`, then a few lines of `text` near the one that holds `around`."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    focus = next((number for number, line in enumerate(lines) if around in line), 0)
    start = max(min(focus - _LINES_BEFORE, len(lines) - _MOST_LINES), 0)
    end = start + _MOST_LINES
    kept = [heading] if heading else []
    kept += ["…"] * (start > 0) + lines[start:end] + ["…"] * (end < len(lines))
    excerpt = "\n".join(_shortened(line, _LONGEST_LINE) for line in kept)
    longest_run = max(map(len, re.findall(r"`+", excerpt)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}text\n{excerpt}\n{fence}"


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
