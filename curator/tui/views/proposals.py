"""Proposals: who asks for what and why, and the exact diff that approving applies."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count

from rich.text import Text

from curator.model.decision import BUMPS, Decision, Verb
from curator.model.diff import hunks
from curator.model.errors import Refused
from curator.model.found import Change
from curator.model.item import Item
from curator.model.note import Page
from curator.model.words import listed
from curator.tui.bars import Hint
from curator.tui.draw.diff import consequences, plan_diff, text_diff
from curator.tui.draw.note import alerts, trust, warning
from curator.tui.draw.text import paragraph, plain, row, rule, wrapped
from curator.tui.pane import Pane, Reaction
from curator.tui.views.base import Focus
from curator.tui.views.queue import QueueView
from curator.vault import Vault


class ProposalsView(QueueView):
    about_empty = "Notes with status: proposed, and changes made with curator propose, appear here."

    def __init__(self, vault: Vault) -> None:
        super().__init__(vault, "proposals")
        self.readers = [Pane("offer", "framed reader"), Pane("effect", "framed reader")]
        self._two_columns = False
        self._change: Change | None = None
        self._hunk = self._hunk_count = 0
        self._left_out: set[int] = set()

    def present(self, item: Item, *, same: bool) -> Focus:
        page, before = self.vault.page(item.notes[0]), self._change
        rivals = self.find_rivals(item) if item.kind == "note" else []
        self._change = None
        with suppress(Refused):  # the lower pane gives the cause
            self._change = self.vault.change(page.note.path) if page.note.delta else None
        options = self.looking_at.options if same and self.looking_at else {}
        if not same or before != self._change:
            self._hunk, self._left_out = 0, set()
            options.pop("hunks", None)
        change = self._change
        self._hunk_count = len(hunks(change.before, change.after)) if change else 0
        shown = [change.target] if change else [path for _, path in rivals[:1]]
        focus = Focus(
            [page], item, beside=[self.vault.page(path) for path in shown], options=options
        )
        self.use(2)
        self.set_class(change is not None and not self.curator.shows_raw, "delta")
        offer, effect = self.readers
        offer.show(partial(self._offer, focus, item, rivals), page.note.path, keep_place=same)
        effect.show(
            partial(self._effect, focus, item),
            f"Approving changes {change.target}" if change else "Approving writes",
            keep_place=same,
        )
        return focus

    def _offer(
        self, focus: Focus, item: Item, rivals: list[tuple[Item, str]], width: int
    ) -> Iterator[Text]:
        page, change = focus.page, self._change
        yield from self.rival_rows(rivals, width)
        if gates := self.vault.missed_gates(page.note.path) if item.kind == "note" else []:
            yield from warning(f"It seems to lack {listed(gates, 4)}.", width)
        if change and change.outdated:
            yield from warning("Its target has changed since this was drafted.", width)
        if change and (
            others := [p for p in self.vault.proposals_for(change.target) if p != page.note.path]
        ):
            yield from warning(
                f"Also proposed for this target: {listed(self.vault.note(p).name for p in others)}",
                width,
            )
        if item.reason != "proposed":
            yield from _labelled("Why", item.reason, width)
        if evidence := _evidence(page):
            yield from _labelled("Evidence", listed(evidence, 5), width)
        if change and not self.curator.shows_raw:
            yield from trust(self.vault, page.note, width)
            yield from alerts(page, width)
            return
        yield from self.note_rows(page, width)
        for path in item.related[:1] if not change else ():
            other = self.vault.page(path)
            yield row()
            yield rule(f"about {other.note.name}", width)
            yield from self.note_rows(other, width)

    def _effect(self, focus: Focus, item: Item, width: int) -> Iterator[Text]:
        if (change := self._change) and self._hunk_count:
            yield from text_diff(
                change.before,
                change.after,
                width,
                two_columns=self._two_columns,
                left_out=self._left_out,
                current=self._hunk,
            )
            yield row()
            yield from paragraph("All that approving writes:", width, "heading")
        plan = self.vault.plan(Decision(Verb.APPROVE, (item.id,), force=True, **focus.options))
        yield from consequences(plan, width)
        yield from plan_diff(plan, width, two_columns=self._two_columns)

    def _is_skill_delta(self) -> bool:
        return bool(
            self._change and self.looking_at and self.looking_at.beside[0].note.type == "skill"
        )

    def _is_candidate(self) -> bool:
        page = self.looking_at and self.looking_at.page
        return bool(page and page.note.format == "typed" and "excerpt" in page.text.lower())

    def verb_hints(self) -> list[Hint]:
        return [
            hint
            for hint in super().verb_hints()
            if not self._change or hint not in ("supersede", "merge")
        ]

    def own_hints(self) -> list[Hint]:
        offered: list[tuple[object, Hint]] = [
            (self._hunk_count > 1, ("left right", "hunk")),
            (self._hunk_count > 1, ("open", "in/out")),
            (self._is_skill_delta(), "bump"),
            (self._is_candidate(), "excerpt"),
            (self.looking_at, "reason"),
            (self.looking_at, ("layout", "unified" if self._two_columns else "side by side")),
        ]
        return [hint for applies, hint in offered if applies]

    def advice(self) -> Text:
        focus, said = self.looking_at, []
        if focus and self._hunk_count > 1:
            said.append(
                f"{self._hunk_count - len(self._left_out)} of {self._hunk_count} hunks accepted"
            )
        if focus and self._is_skill_delta() and (version := focus.beside[0].fields.get("version")):
            said.append(f"a {focus.options.get('version', 'patch')} version after {version}")
        return plain(" · ".join(said), "muted")

    def do_layout(self) -> None:
        self._two_columns = not self._two_columns
        self.readers[1].redraw()

    def do_bump(self) -> None:
        if not self._is_skill_delta():
            raise Refused("only a change to a skill makes a new version")
        options = self.require_focus().options
        options["version"] = BUMPS[(BUMPS.index(options.get("version", "patch")) - 1) % len(BUMPS)]
        self.readers[1].redraw()

    def do_excerpt(self) -> None:
        if not self._is_candidate():
            raise Refused("only a promotion candidate quotes an excerpt")
        options = self.require_focus().options
        options["keep_excerpt"] = not options.get("keep_excerpt")
        self.readers[1].redraw()

    def do_right(self, step: int = 1) -> None:
        if not self._hunk_count:
            raise Refused("only a change to a note has hunks")
        self._hunk = max(min(self._hunk + step, self._hunk_count - 1), 0)
        pane = self.readers[1]
        pane.redraw()
        header = next(y for y in count() if pane.rows_to(y + 1)[y].plain.startswith("▌"))
        if not pane.top <= header < pane.top + pane.size.height - 4:
            pane.top = header

    def do_left(self) -> None:
        self.do_right(-1)

    def do_open(self) -> Reaction:
        if not self._hunk_count:
            return super().do_open()
        self._left_out ^= {self._hunk}
        self.require_focus().options["hunks"] = tuple(
            sorted(set(range(self._hunk_count)) - self._left_out)
        )
        self.readers[1].redraw()
        return None


def _labelled(label: str, text: str, width: int) -> Iterator[Text]:
    return wrapped(plain(text), width, plain(f"{label}: ", "muted"))


def _evidence(page: Page) -> list[str]:
    note, stated = page.note, page.fields.get("evidence")
    cited = [link.target for link in note.links if link.relation == "evidence"]
    written = [stated] if isinstance(stated, str) else [str(one) for one in stated or ()]
    return list(
        dict.fromkeys([*(written or cited), *(o for o in note.origins if o != note.author)])
    )
