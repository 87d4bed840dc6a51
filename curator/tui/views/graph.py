"""The graph: walk from note to note, and decide on any of them."""

from collections.abc import Iterator
from functools import partial, partialmethod
from itertools import islice

from rich.text import Text
from textual.app import ComposeResult

from curator.model.errors import Refused
from curator.model.graph import Fan, Node
from curator.model.note import RETIRED, WAITING
from curator.model.plan import Entry, Move
from curator.model.relations import LAYERS
from curator.tui import finding
from curator.tui.bars import Hint
from curator.tui.dialogs.picker import Choice, Picker, among
from curator.tui.draw.graph import Branch, Layout, neighbourhood, trust_of
from curator.tui.draw.note import LEGEND, short_name
from curator.tui.draw.text import paragraph, plain, row, spread
from curator.tui.pane import Pane, Reaction
from curator.tui.views.base import Focus, View
from curator.vault import Vault

_DEEPEST = 3
_FURTHER_EACH = 3  # links shown of each neighbour, at depth 2 and 3
_LEFT, _CENTRE, _RIGHT = range(3)


class GraphView(View):
    def __init__(self, vault: Vault) -> None:
        super().__init__(vault, "graph")
        self._canvas = Pane("canvas", "framed active")
        self._canvas.when_picked = self._clicked
        self._canvas.when_wheeled = self._step
        self.readers = [Pane(classes="framed reader")]
        self.came_from = ""
        self._trail: list[str] = []
        self._ahead: list[str] = []
        self._layers = list(LAYERS)
        self._depth = 1
        self._centre: Node | None = None
        self._sides: dict[int, list[Branch]] = {_LEFT: [], _RIGHT: []}
        self._page_starts: dict[Fan, int] = {}
        self._column, self._row = _CENTRE, 0
        self._tops = {
            _LEFT: 0,
            _RIGHT: 0,
        }  # each side's first branch in view; negative to centre it

    def compose(self) -> ComposeResult:
        yield self._canvas
        yield from self.readers

    def on_resize(self) -> None:
        self.call_after_refresh(self.curator.in_turn, self.reload)

    def visit(self, path: str, *, afresh: bool = False) -> None:
        self._trail = [path] if afresh else [*self._trail, path]
        self._ahead = []
        self._arrive()

    def _arrive(self, coming_from: str = "") -> None:
        self._page_starts, self._column, self._row = {}, _CENTRE, 0
        self.reload()
        for column, side in self._sides.items():
            for position, branch in enumerate(side):
                if branch.spoke and branch.spoke.node and branch.spoke.node.path == coming_from:
                    self._select(column, position)
                    return

    def reload(self) -> None:
        self._centre = self._find_centre()
        if self._centre is None:
            self.looking_at = None
            self._canvas.show(partial(self.curator.what_next, "There is no note to show."), "Graph")
            self.readers[0].show(lambda width: (), "")
            return
        fans = self.vault.fans(self._centre.path, self._layers)
        for column in self._sides:
            self._sides[column] = self._branches(
                self._centre.path, [f for f in fans if f.incoming == (column == _LEFT)]
            )
        self._drop_repeats()
        self._select(self._column, self._row)

    def _drop_repeats(self) -> None:
        """An inferred link adds nothing where the note at its end is in view already."""
        branches = sorted(
            (b for side in self._sides.values() for b in side), key=lambda b: b.fan.inferred
        )
        paged = {branch.fan for branch in branches if branch.spoke is None}
        shown, repeats = set(), set()
        for branch in branches:
            if branch.spoke and branch.spoke.node and not branch.depth:
                if (
                    branch.fan.inferred
                    and branch.fan not in paged
                    and branch.spoke.node.path in shown
                ):
                    repeats.add(branch)
                shown.add(branch.spoke.node.path)
        for side in self._sides.values():
            side[:] = [branch for branch in side if branch not in repeats]

    def _find_centre(self) -> Node | None:
        while self._trail:
            try:
                return self.vault.node(self.vault.note(self._trail[-1]))
            except Refused:
                self._trail.pop()
        hub = next(iter(self.vault.hubs(1)), None)
        self._trail = [hub.path] if hub else [hit.path for hit in self.vault.search("path:.", 1)]
        return self._find_centre() if self._trail else None

    @property
    def _height(self) -> int:
        width, height = self._canvas.size
        return max(height - 2 - Layout.around(self._centre, width).head, 2)

    def _branches(self, path: str, fans: list[Fan]) -> list[Branch]:
        """Small fans in full; large ones share the remaining rows, a page at a time."""
        room, found = self._height, list[Branch]()
        size = next(
            (n for n in range(room, 3, -1) if sum(min(fan.total, n + 1) for fan in fans) <= room), 3
        )
        for fan in fans:
            is_paged = fan.total > size + 1
            start = self._page_starts.get(fan, 0) if is_paged else 0
            spokes = self.vault.spokes(path, fan, start, size if is_paged else fan.total)
            for spoke in spokes:
                found += self._with_further(Branch(fan, spoke), {path})
            found += [Branch(fan, None, 0, start, len(spokes))] * is_paged
        return found

    def _with_further(self, branch: Branch, passed: set[str]) -> Iterator[Branch]:
        yield branch
        node = branch.spoke and branch.spoke.node
        if (
            not node
            or node.path in passed
            or branch.depth + 1 >= self._depth
            or branch.fan.inferred
        ):
            return
        fans = [
            f
            for f in self.vault.fans(node.path, self._layers)
            if f.incoming == branch.fan.incoming and not f.inferred
        ]
        spokes = (
            (fan, spoke)
            for fan in fans
            for spoke in self.vault.spokes(node.path, fan, 0, _FURTHER_EACH)
        )
        onward = (pair for pair in spokes if not (pair[1].node and pair[1].node.path in passed))
        for fan, spoke in islice(onward, _FURTHER_EACH):
            yield from self._with_further(
                Branch(fan, spoke, branch.depth + 1), passed | {node.path}
            )

    def _selected(self) -> Branch | None:
        return None if self._column == _CENTRE else self._sides[self._column][self._row]

    def _select(self, column: int, position: int) -> None:
        side = self._sides.get(column)
        self._column, self._row = (
            (column, max(min(position, len(side) - 1), 0)) if side else (_CENTRE, 0)
        )
        self._canvas.show(self._draw, " › ".join(map(short_name, self._trail[-4:])))
        self._canvas.footnote = LEGEND
        branch, before = self._selected(), self.looking_at
        node = self._centre if branch is None else branch.spoke and branch.spoke.node
        self.looking_at = None
        try:
            page = self.vault.page(node.path) if node else None
        except Refused:
            page = None
        if page:
            self.looking_at = Focus([page])
            same = bool(before and before.page.note.path == page.note.path)
            self.readers[0].show(partial(self.note_rows, page), page.note.path, keep_place=same)
        else:
            self.readers[0].show(partial(paragraph, self._about(branch), style="muted"), "")

    def _about(self, branch: Branch | None) -> str:
        if branch is None or (branch.spoke and branch.spoke.node):
            return "Its file is gone."
        if branch.spoke is None:
            return (
                f"{branch.fan.total:,} links of this kind. {self.curator.keymap['open']} "
                "turns the page."
            )
        edge = branch.spoke.edge
        return (
            f"Several notes are named {edge.target}."
            if edge.ambiguous
            else f"No note is named {edge.target}."
        )

    def _draw(self, width: int) -> Iterator[Text]:
        assert self._centre  # or `reload` would have shown something else
        keys, height, columns = self.curator.keymap, self._height, []
        switches = (
            row(
                (f"{keys[layer]} ", "muted"),
                (
                    f"{'■' if layer in self._layers else '□'} {layer}  ",
                    f"layer.{layer}" if layer in self._layers else "muted",
                ),
            )
            for layer in LAYERS
        )
        yield spread(row(*switches), plain(f"depth {self._depth}", "muted"), width)
        yield row()
        for column, side in self._sides.items():
            top = min(max(self._tops[column], 0), len(side) - height)
            if len(side) <= height:
                top = 0 if Layout.around(self._centre, width).head else -((height - len(side)) // 2)
            elif column == self._column:
                top = max(min(top, self._row), self._row - height + 1)
            self._tops[column] = top
            columns.append(
                [side[y] if 0 <= y < len(side) else None for y in range(top, top + height)]
            )
        cursor = (self._column, self._row - self._tops.get(self._column, 0))
        yield from neighbourhood(self._centre, tuple(columns), cursor, width)

    def hints(self) -> list[Hint]:
        verbs: list[Hint] = []
        if focus := self.looking_at:
            state = focus.page.note.state
            verbs += (
                ["restore"]
                if state in RETIRED
                else ["approve", "reject"]
                if state in WAITING
                else ["verify", "supersede", "archive"]
            )
        moves: list[Hint] = [("left up down right", "move"), ("open", "walk"), "back"]
        return [
            *moves,
            *verbs,
            "undo",
            ("search", "jump"),
            "route",
            ("deeper shallower", "depth"),
            "edit",
            "note_history",
            "quit",
        ]

    def advice(self) -> Text:
        if not self._centre:
            return row()
        counts = [len(side) - self._height for side in self._sides.values()]
        if not any(self._sides.values()):
            return plain("This note has no links in these layers.", "muted")
        branch = self._selected()
        if branch and branch.fan.inferred:
            return plain(
                "A dotted link is inferred from something that both notes share; "
                "neither states it.",
                "muted",
            )
        return plain(
            "There are more links than rows; moving down scrolls." if max(counts) > 0 else "",
            "muted",
        )

    def after(self, entry: Entry) -> None:
        for step in entry.plan.steps:
            if isinstance(step, Move):
                self._trail = [
                    step.to + p.removeprefix(step.path)
                    if f"{p}/".startswith(f"{step.path}/")
                    else p
                    for p in self._trail
                ]
        self.reload()

    def _clicked(self, x: int, y: int, double: bool) -> None:
        layout = Layout.around(self._centre, self._canvas.size.width)
        x, y = x - layout.margin, y - 2 - layout.head
        column = _CENTRE if y < 0 else (x > layout.side) + (x > layout.side + layout.middle)
        position = y + self._tops.get(column, 0)
        if self._centre and (column == _CENTRE or 0 <= position < len(self._sides[column])):
            again = (column, position) == (self._column, self._row)
            self._select(column, position)
            if again and column != _CENTRE:
                self.do_open()

    def _step(self, step: int) -> None:
        if not self._centre:
            return
        if self._column == _CENTRE:
            self._select(_RIGHT if self._sides[_RIGHT] else _LEFT, 0)
        else:
            self._select(self._column, self._row + step)

    do_down = partialmethod(_step, 1)
    do_up = partialmethod(_step, -1)
    do_page_down = partialmethod(_step, 10)
    do_page_up = partialmethod(_step, -10)
    do_first = partialmethod(_step, -(10**6))
    do_last = partialmethod(_step, 10**6)

    def _cross(self, step: int) -> None:
        column = self._column + step
        if self._centre and (column == _CENTRE or self._sides.get(column)):
            self._select(column, 0)

    do_left = partialmethod(_cross, -1)
    do_right = partialmethod(_cross, 1)

    def do_open(self) -> None:
        branch = self._selected()
        if branch is None:
            raise Refused("you are at this note; pick a neighbour with the arrow keys")
        if branch.spoke is None:
            following = branch.start + branch.shown
            self._page_starts[branch.fan] = following if following < branch.fan.total else 0
            self.reload()
            side = self._sides[self._column]
            self._select(
                self._column,
                next(y for y, b in enumerate(side) if b.fan == branch.fan and not b.spoke),
            )
        elif branch.spoke.node:
            self.visit(branch.spoke.node.path)
        else:
            raise Refused(self._about(branch))

    def do_back(self) -> Reaction:
        if len(self._trail) < 2:
            return self.curator.perform(self.came_from) if self.came_from else None
        self._ahead.append(self._trail.pop())
        self._arrive(coming_from=self._ahead[-1])
        return None

    def do_forward(self) -> None:
        if not self._ahead:
            raise Refused("this is the end of the trail")
        self._trail.append(self._ahead.pop())
        self._arrive()

    def _deepen(self, step: int) -> None:
        self._depth = max(min(self._depth + step, _DEEPEST), 1)
        self.reload()

    do_deeper = partialmethod(_deepen, 1)
    do_shallower = partialmethod(_deepen, -1)

    def _switch(self, layer: str) -> None:
        self._layers = [each for each in LAYERS if (each in self._layers) != (each == layer)]
        self.reload()

    do_semantic = partialmethod(_switch, "semantic")
    do_temporal = partialmethod(_switch, "temporal")
    do_causal = partialmethod(_switch, "causal")
    do_entity = partialmethod(_switch, "entity")

    def do_route(self) -> Reaction:
        start = self.require_focus().page.note

        def show(end: str) -> Reaction:
            route = self.vault.route(start.path, end, self._layers)
            leads = [row()] + [
                plain(
                    f"╰─ {edge.relation} ─▸ "
                    if edge.path == node.path
                    else f"╰◂ {edge.relation} ── ",
                    f"layer.{edge.layer}",
                )
                for edge, node in zip(route.edges, route.nodes[1:], strict=True)
            ]
            choices = [
                Choice(
                    row(" " * step, lead, node.name, " ", trust_of(node)),
                    node.title,
                    partial(self.visit, node.path),
                )
                for step, (lead, node) in enumerate(zip(leads, route.nodes, strict=True))
            ]
            return self.curator.open(
                Picker(f"Shortest path from {start.name}", among(choices), verb="go there")
            )

        return finding.pick_note(self.curator, f"A path from {start.name} to", show)
