"""Conflicts: the notes at odds side by side, with the evidence for each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from rich.text import Text

from curator.model.decision import Decision
from curator.model.errors import Refused
from curator.model.found import Advice
from curator.model.item import Item
from curator.model.note import Page
from curator.model.words import listed
from curator.tui.bars import Hint
from curator.tui.draw.diff import compared, gist, text_diff
from curator.tui.draw.text import Drawing, paragraph, plain, row, wrapped
from curator.tui.pane import Pane
from curator.tui.views.base import Focus
from curator.tui.views.queue import QueueView
from curator.vault import Vault

LETTERS = "ABCD"
_QUICK_TO_PLAN = 5  # dependants
_WORD = re.compile(r"\w+")


class ConflictsView(QueueView):
    about_empty = (
        "Notes that contradict or repeat each other appear here, whether declared or found."
    )

    def __init__(self, vault: Vault) -> None:
        super().__init__(vault, "conflicts")
        self.readers = [Pane(classes="framed reader") for _ in LETTERS]
        for position, pane in enumerate(self.readers):
            pane.when_picked = partial(self._clicked, position)
        self._advice: Advice | None = None

    def present(self, item: Item, *, same: bool) -> Focus:
        parties = self.vault.parties(item)
        pages = list(map(self.vault.page, sorted(parties) if len(parties) > 2 else parties))
        if len(pages) == 1:
            return self._present_doubted(item, pages[0], same)
        is_replaced = item.kind == "replaced"
        self._advice = None if is_replaced else self.vault.likelier([page.note for page in pages])
        paths = [page.note.path for page in pages]
        best_supported = max((p.note for p in pages), key=lambda n: (n.sources, n.confidence or 0))
        wanted = self._advice.path if self._advice else best_supported.path
        wanted = paths[1] if is_replaced else wanted
        if same and self.looking_at and self.looking_at.page.note.path in paths:
            wanted = self.looking_at.page.note.path
        focus = Focus(pages, item, picked=paths.index(wanted))
        self._show_cards(focus, same)
        return focus

    def _show_cards(self, focus: Focus, same: bool) -> None:
        self.use(len(focus.pages))
        sentences = self._sentences(focus)
        for position, (pane, page) in enumerate(zip(self.readers, focus.pages, strict=False)):
            is_kept = position == focus.picked
            pane.set_class(is_kept, "active")
            other = focus.pages[position == 0]
            caption = f"{LETTERS[position]}{' ✓ keep' * is_kept}  {page.note.name}"
            pane.show(partial(self._card, page, other, sentences), caption, keep_place=same)

    def _sentences(self, focus: Focus) -> dict[str, str]:
        items = self.vault.items_about(focus.pages[0].note.path) if len(focus.pages) > 2 else []
        pairs = [item for item in (*items, focus.item) if item and item.sentences]
        return {
            path: said
            for item in pairs
            for path, said in zip(item.notes, item.sentences, strict=True)
        }

    def _card(
        self, page: Page, other: Page, sentences: dict[str, str], width: int
    ) -> Iterator[Text]:
        ours, theirs = (
            " ".join(sentences.get(p.note.path, p.note.title).split()) for p in (page, other)
        )
        claim, _ = compared(ours, theirs, ("claim", "claim"), brackets=True)
        shares_words = not {*_WORD.findall(ours.lower())}.isdisjoint(_WORD.findall(theirs.lower()))
        yield from wrapped(claim if shares_words else plain(ours), width)
        yield row()
        yield from self.note_rows(
            page, width, _marks(page, other, sentences.get(page.note.path)), ours
        )

    def _present_doubted(self, item: Item, page: Page, same: bool) -> Focus:
        self._advice = None
        related = [self.vault.page(path) for path in item.related[:1]]
        first, second = self.readers[:2]
        for pane in (first, second):
            pane.remove_class("active")
        self.use(1 + (bool(related) or item.kind == "changed"))
        first.show(partial(self.note_rows, page), page.note.path, keep_place=same)
        if item.kind == "changed":
            second.show(partial(self._since_review, page), "Since its review", keep_place=same)
        elif related:
            second.show(
                partial(self.note_rows, related[0]),
                f"Because of {related[0].note.name}",
                keep_place=same,
            )
        return Focus([page], item)

    def _since_review(self, page: Page, width: int) -> Iterator[Text]:
        reviewed = self.vault.reviewed_text(page.note.path)
        if reviewed is None:
            return paragraph(
                "Neither the journal nor git has the text that was reviewed.", width, "muted"
            )
        return text_diff(reviewed, page.text, width)

    def show_only(self, drawing: Drawing) -> None:
        self.readers[0].remove_class("active")
        super().show_only(drawing)

    def _can_pick(self) -> bool:
        focus = self.looking_at
        return bool(focus and len(focus.pages) > 1 and focus.item and focus.item.kind != "replaced")

    def hints(self) -> list[Hint]:
        pick: list[Hint] = [("left right", "pick")] if self._can_pick() else []
        return pick + super().hints()

    def advice(self) -> Text:
        focus = self.looking_at
        if not focus or not focus.item:
            return row()
        if not self._can_pick():
            return plain(f"{focus.pages[0].note.name}: {focus.item.reason}", "muted")
        letters = dict(zip((page.note.path for page in focus.pages), LETTERS, strict=False))
        kept = LETTERS[focus.picked]
        effect = (
            f"{self.curator.keymap[focus.item.verbs[0]]} keeps {kept} and retires "
            f"{listed(sorted(set(letters.values()) - {kept}))}."
        )
        if self._advice is None:
            return row(effect, ("  Neither is a clear favourite.", "muted"))
        return row(
            effect, (f"  Suggested: {letters[self._advice.path]} ({self._advice.reason}).", "muted")
        )

    def outlook(self) -> Text:
        focus = self.looking_at
        if not (focus and focus.item and self._can_pick()):
            return row()
        kept = focus.page.note.path
        losers = tuple(page.note.path for page in focus.pages if page.note.path != kept)
        with suppress(Refused):
            if sum(len(self.vault.impact(path, direct=True)) for path in losers) <= _QUICK_TO_PLAN:
                plan = self.vault.plan(Decision(focus.item.verbs[0], losers, kept))
                return next(gist(plan, only=losers[0]))
        return row()

    def _pick(self, position: int) -> None:
        if not self._can_pick():
            raise Refused("there is nothing to pick between here")
        focus = self.require_focus()
        focus.picked = max(min(position, len(focus.pages) - 1), 0)
        self._show_cards(focus, same=True)

    def _clicked(self, position: int, _x: int, _y: int, _double: bool) -> None:
        if self._can_pick():
            self._pick(position)

    def do_left(self) -> None:
        self._pick(self.require_focus().picked - 1)

    def do_right(self) -> None:
        self._pick(self.require_focus().picked + 1)


def _marks(page: Page, other: Page, sentence: str | None) -> re.Pattern[str] | None:
    """The sentence at odds; or, between two versions of one text, the words that only this has."""
    if sentence and (words := _WORD.findall(sentence)[:80]):
        return re.compile(r"\W+".join(map(re.escape, words)))
    ours, theirs = ({*_WORD.findall(each.body[:20_000])} for each in (page, other))
    only_ours = sorted(ours - theirs)
    if not only_ours or len(only_ours) > len(ours) / 2:
        return None
    return re.compile(rf"\b(?:{'|'.join(only_ours)})\b")
