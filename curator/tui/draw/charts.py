"""The dashboard's charts, laid out in as many columns as fit."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rich.text import Text

from curator.model.stats import Ages, Bar, Stats
from curator.tui.draw.text import beside, fitted, plain, row

_COLUMN = 35  # cells at the least
_GAP = 3
_AGES = (
    ("fresh", "▆", "good"),
    ("due", "▄", "warning"),
    ("stale", "▒", "bad"),
    ("unknown", "·", "muted"),
)
_LEVELS = " ▁▂▃▄▅▆▇█"
_MOST_ROWS = 6


class Cell(NamedTuple):
    """Part of a chart's row. It opens a search, or else runs an action."""

    text: Text
    about: str = ""
    query: str = ""
    action: str = ""


class Spot(NamedTuple):
    x: int
    y: int
    cell: Cell


Chart = Iterator[list[Cell]]


def _title(title: str, note: Text | str = "") -> list[Cell]:
    return [
        Cell(row((title, "heading"), "  ", plain(note, "muted") if isinstance(note, str) else note))
    ]


def _short(number: int) -> str:
    return str(number) if number < 10_000 else f"{number / 1000:.0f}k"


def _length(count: int, most: int, width: int, style: str) -> Text:
    drawn = "▆" * max(round((width - 5) * count / max(most, 1)), count > 0)
    return fitted(
        row((drawn, style), (f"{' ' * bool(drawn)}{_short(count)}", "" if count else "muted")),
        width,
    )


def _bars(title: str, bars: list[Bar], style: str, width: int) -> Chart:
    yield _title(title)
    most, label = max(bar.count for bar in bars), max(len(bar.label) for bar in bars) + 1
    for bar in bars:
        text = row(
            (bar.label.ljust(label), "muted"), _length(bar.count, most, width - label, style)
        )
        yield [Cell(text, f"{title}: {bar.label}", bar.query)]


def _queues(stats: Stats, width: int) -> Chart:
    yield _title("Waiting for you")
    most = max(stats.queues.values())
    for name, count in stats.queues.items():
        style = "bad" if name == "problems" else "accent"
        yield [
            Cell(
                row((f"{name:<10}", "muted"), _length(count, most, width - 10, style)),
                name.title(),
                action=name,
            )
        ]


def _confidence(stats: Stats, width: int) -> Chart:
    if not any(bucket.stored.count for bucket in stats.confidence):
        return  # this vault does not record confidence
    half = (width - 11) // 2
    yield [Cell(row(("Confidence ", "heading"), (f"{'stored':<{half}}effective", "muted")))]
    most = max(
        bar.count for bucket in stats.confidence for bar in (bucket.stored, bucket.effective)
    )
    for bucket in reversed(stats.confidence):
        label = f"{bucket.low:.1f}–{bucket.high:.1f}"
        style = "good" if bucket.low >= 0.6 else "warning" if bucket.low >= 0.4 else "bad"
        yield [
            Cell(plain(f"{label:<11}", "muted")),
            Cell(
                _length(bucket.stored.count, most, half, "accent"),
                f"Stored confidence {label}",
                bucket.stored.query,
            ),
            Cell(
                _length(bucket.effective.count, most, half, style),
                f"Effective confidence {label}",
                bucket.effective.query,
            ),
        ]


def _stacked(parts: list[tuple[int, str, str]], width: int) -> Text:
    """Shares of a whole, in which even the smallest shows."""
    total = sum(count for count, _, _ in parts)
    cells = [max(round(width * count / total), 1) if count else 0 for count, _, _ in parts]
    cells[cells.index(max(cells))] += width - sum(cells) if total else 0
    return fitted(
        row(*((sign * n, style) for n, (_, sign, style) in zip(cells, parts, strict=True))), width
    )


def _freshness(stats: Stats, width: int) -> Chart:
    yield _title("Freshness", "by domain")
    yield [Cell(row(*(row((sign, style), (f" {age} ", "muted")) for age, sign, style in _AGES)))]
    for ages in (stats.freshness, *stats.domains[: _MOST_ROWS - 1]):
        name = "all" if ages is stats.freshness else ages.domain
        counts = _counts(ages)
        parts = [
            (count, sign, style) for count, (_, sign, style) in zip(counts, _AGES, strict=True)
        ]
        text = row(
            fitted(plain(name, "muted"), 11),
            " ",
            _stacked(parts, width - 17),
            f" {_short(sum(counts)):>4}",
        )
        about = ", ".join(
            f"{count:,} {age}" for count, (age, _, _) in zip(counts, _AGES, strict=True)
        )
        yield [Cell(text, f"{name}: {about}", ages.query)]


def _counts(ages: Ages) -> tuple[int, ...]:
    return ages.fresh, ages.due, ages.stale, ages.unknown


def _reviewed(stats: Stats, width: int) -> Chart:
    yield _title("Reviewed by a person")
    parts = [(stats.reviewed, "▆", "good"), (stats.served - stats.reviewed, "·", "muted")]
    share = plain(f" {stats.reviewed / max(stats.served, 1):.0%} of {_short(stats.served)} served")
    yield [
        Cell(
            row(_stacked(parts, width - share.cell_len), share),
            "Served, and not reviewed",
            "is:served is:unreviewed",
        )
    ]


def _decisions(stats: Stats, width: int) -> Chart:
    counts = [bar.count for bar in stats.decisions]
    yield _title("Notes decided", f"{sum(counts):,} in {len(counts)} days")
    each = width // len(counts)
    levels = (_LEVELS[max(round(8 * count / max(*counts, 1)), 1)] for count in counts)
    days = (
        (level * max(each - 1, 1) + " " * (each > 1), "accent" if n else "border")
        for level, n in zip(levels, counts, strict=True)
    )
    yield [Cell(row(*days), "History of decisions", action="history")]


def _agents(stats: Stats, width: int) -> Chart:
    yield _title("Approval rate", "by agent")
    if not stats.agents:
        yield [Cell(plain("Shows once you have decided some.", "muted"))]
    for agent in stats.agents[: _MOST_ROWS - 2]:
        total = agent.approved + agent.rejected
        parts = [(agent.approved, "▆", "good"), (agent.rejected, "░", "bad")]
        text = row(
            fitted(plain(agent.agent, "muted"), 13),
            " ",
            _stacked(parts, width - 26),
            f" {agent.approved / max(total, 1):>4.0%} of {_short(total)}",
        )
        yield [Cell(text, f"From {agent.agent}", agent.query)]


_CHARTS: tuple[Callable[[Stats, int], Chart], ...] = (
    _confidence,
    _freshness,
    _queues,
    lambda stats, width: _bars("Going stale", stats.expiring, "warning", width),
    lambda stats, width: _bars("Backlog by age", stats.backlog, "accent", width),
    _reviewed,
    _decisions,
    _agents,
)


def laid_out(stats: Stats, width: int) -> tuple[list[Text], list[Spot]]:
    """The rows, and where in them each bar that opens something lies."""
    count = max(min((width + _GAP) // (_COLUMN + _GAP), 4), 1)
    each = (width + _GAP) // count - _GAP
    columns: list[list[Text]] = [[] for _ in range(count)]
    spots = []
    for chart in _CHARTS:
        number = min(range(count), key=lambda n: len(columns[n]))
        column = columns[number]
        rows = list(chart(stats, each))
        column += [row()] * bool(column and rows)
        for cells in rows:
            x = number * (each + _GAP)
            for cell in cells:
                spots += [Spot(x, len(column), cell)] * bool(cell.query or cell.action)
                x += cell.text.cell_len
            column.append(row(*(cell.text for cell in cells)))
    return list(beside([*columns], [each] * count, row(" " * _GAP))), spots
