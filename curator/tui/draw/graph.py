"""A note's neighbourhood: incoming links on the left, outgoing on the right."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from curator.model.graph import Fan, Node, Spoke
from curator.tui.draw.note import state_label, state_sign
from curator.tui.draw.text import fitted, plain, row

_CENTRE_INLINE_FROM = 110  # cells; in fewer, the note sits above the two columns
_WIDEST_SIDE = 86
_ROOMY_SIDE = 43
_TITLES_FROM = 48  # cells for a label; in fewer, a note goes by its id
_LINE = 15
# A trunk's character, by whether it goes up, down, left and right.
_TRUNK = dict(zip(range(16), " ╶╴─╷╭╮┬╵╰╯┴│├┤┼", strict=True))


class Branch(NamedTuple):
    """One row of a side: a link, or the way to the next page of its fan."""

    fan: Fan
    spoke: Spoke | None
    depth: int = 0
    start: int = 0  # of the fan's page
    shown: int = 0


class Layout(NamedTuple):
    side: int  # the width of each side
    middle: int
    margin: int
    head: int  # rows above the sides

    @classmethod
    def around(cls, centre: Node | None, width: int) -> "Layout":
        inline = width >= _CENTRE_INLINE_FROM
        wanted = max(cell_len(centre.name) + 7 if centre else 0, 22)
        middle = min(width // 4, wanted) if inline else 1
        side = min((width - middle - 2) // 2, _WIDEST_SIDE)
        return cls(side, middle, (width - 2 * side - middle - 2) // 2, 0 if inline else 3)


def trust_of(node: Node, *, in_words: bool = False) -> Text:
    confidence = "" if node.confidence is None else f" {node.confidence:.2f}"
    return row(
        (state_label if in_words else state_sign)(node.state),
        (confidence, "muted"),
        (" stale" * (node.age == "stale"), "bad"),
    )


def _label(branch: Branch, room: int) -> Text:
    spoke = branch.spoke
    if spoke is None:
        facts, name = (
            row(),
            plain(
                f"{branch.start + 1:,}–{branch.start + branch.shown:,} of {branch.fan.total:,} ⋯",
                "accent",
            ),
        )
    elif spoke.node is None:
        facts, name = (
            plain(" ? several" if spoke.edge.ambiguous else " ?", "bad"),
            plain(spoke.edge.target, "muted"),
        )
    else:
        node = spoke.node
        words = node.title if room >= _TITLES_FROM else node.name
        is_loop = spoke.edge.source == spoke.edge.path
        facts, name = row(" ", trust_of(node)), plain("↺ itself" if is_loop else words)
    name.truncate(max(room - facts.cell_len, 3), overflow="ellipsis")
    return row(name, facts)


def _branch(branch: Branch, width: int, selected: bool) -> Text:
    fan, style = branch.fan, f"layer.{branch.fan.layer}"
    line = "┄" if fan.inferred else "─"
    gap = " " * (width >= _ROOMY_SIDE)
    width -= (inset := (4 if gap else 2) * branch.depth)
    relation = plain(gap + fan.relation + gap, style)
    relation.truncate(max(width // 3, 4), overflow="ellipsis")
    # Where there is room, lines are of one length, so that the names beside them line up.
    fill = max(_LINE - relation.cell_len, 1) if gap else 1
    room = width - relation.cell_len - fill - 3
    label = row(("▌" if selected else " ", "accent"), _label(branch, room))
    label.stylize("selected" if selected else "")
    elbow = " " * (inset - 1)
    if fan.incoming:
        lead = " " * (room + 1 - label.cell_len)
        drawn = row(lead, label, (f" {line * fill}", style), relation, (line, style))
        return row(drawn, (f"╯{elbow}", style)) if inset else drawn
    drawn = row((line, style), relation, (f"{line * fill}▸", style), label)
    return row((f"{elbow}╰", style), drawn) if inset else drawn


def _trunk(y: int, joints: list[int], stem: int | None, incoming: bool) -> str:
    """`joints` are the rows with a branch, and `stem` the row that leads to the note."""
    if not joints:
        return " "
    ends = [*joints, -1 if stem is None else stem]
    outward, inward = y in joints, y == stem
    left, right = (outward, inward) if incoming else (inward, outward)
    up, down = min(ends) < y <= max(ends), min(ends) <= y < max(ends)
    return _TRUNK[8 * up + 4 * down + 2 * left + right]


def neighbourhood(
    centre: Node, sides: tuple[list[Branch | None], ...], cursor: tuple[int, int], width: int
) -> Iterator[Text]:
    """Each side has a branch or a blank for every row. `cursor` is a column (0 to 2) and a row."""
    layout, height = Layout.around(centre, width), len(sides[0])
    name = row(("▌" if cursor[0] == 1 else " ", "accent"), (centre.name, "heading"), " ")
    facts = trust_of(centre, in_words=True)
    stem = None if layout.head else (height - 1) // 2
    if cursor[0] == 1:
        name.stylize("selected")
    if layout.head:
        yield from (_centred(text, width) for text in (name, facts))
        arrows = (
            ("▴" if any(sides[0]) else " ") + " " * layout.middle + ("│" if any(sides[1]) else " ")
        )
        yield row(" " * (layout.margin + layout.side), (arrows, "muted"))
    joints = [[y for y, branch in enumerate(side) if branch and not branch.depth] for side in sides]
    for y in range(height):
        left, right = (
            fitted(
                _branch(branch, layout.side, cursor == (column, y))
                if (branch := side[y])
                else row(),
                layout.side,
            )
            for column, side in ((0, sides[0]), (2, sides[1]))
        )
        middle = row(" " * layout.middle)
        if y == stem:
            middle = _hub(name, layout.middle, *map(bool, joints))
        elif stem is not None and y == stem + 1:
            middle = _centred(facts, layout.middle)
        trunks = [(_trunk(y, joints[side], stem, not side), "muted") for side in (0, 1)]
        yield row(" " * layout.margin, left, trunks[0], middle, trunks[1], right)


def _hub(name: Text, width: int, has_incoming: bool, has_outgoing: bool) -> Text:
    name = fitted(name, min(name.cell_len, width - 3))
    before = (width - name.cell_len) // 2
    after = width - name.cell_len - before
    lead = "─" * (before - 1) + "▸" if has_incoming else " " * before
    return row((lead, "muted"), name, (("─" if has_outgoing else " ") * after, "muted"))


def _centred(text: Text, width: int) -> Text:
    return fitted(row(" " * ((width - text.cell_len) // 2), text), width)
