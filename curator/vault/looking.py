"""Read notes and queues."""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from curator.model import relations, trust
from curator.model.decision import Decision, Filing, Verb
from curator.model.errors import NotFound, Refused
from curator.model.found import Advice, Change, Fault, Hit
from curator.model.item import KINDS, QUEUES, Item
from curator.model.note import Edge, Note, Page, State
from curator.model.words import suggestion
from curator.review import advice, vocabulary
from curator.review.decisions import amending, approving, retiring
from curator.review.decisions.case import Case
from curator.review.neighbourhood import Neighbourhood
from curator.review.problems import problems_of
from curator.store.items import Queue
from curator.vault.base import Base, indexed


class Looking(Base):
    # Notes

    @indexed
    def note(self, reference: str) -> Note:
        """The note with this path, id or title, or that this item is about."""
        try:
            return self._space.index.find(self._from_root(reference))
        except NotFound:
            if (item := self._item(reference)) is None:
                raise
            return self._space.index.find(item.notes[0])

    @indexed
    def page(self, reference: str) -> Page:
        """A note with its text."""
        return self._space.page(self.note(reference))

    @indexed
    def links(self, reference: str) -> list[Edge]:
        return self._space.index.edges_from(self.note(reference).path)

    @indexed
    def impact(self, reference: str, *, direct: bool = False) -> list[str]:
        """The served notes that rest on this one, the nearest first."""
        paths, index = [self.note(reference).path], self._space.index
        return index.dependants(paths) if direct else retiring.impact(index, paths)

    def effective_confidence(self, note: Note) -> float | None:
        return trust.effective_confidence(note, self._space.seconds(), self.settings.bank)

    def age(self, note: Note) -> trust.Age:
        return trust.age_of(note, self._space.seconds())

    @indexed
    def search(self, query: str, limit: int = 50) -> list[Hit]:
        return self._space.search().find(query, limit)

    @indexed
    def problems(self, paths: Iterable[str] = ()) -> list[Fault]:
        """Every problem, or those in some files and folders."""
        tops = [self._from_root(path).strip("/") for path in paths]
        items = Queue(self._space.db, "problems", None).window()
        troubled = sorted(item.notes[0] for item in items)
        return [
            Fault(path, *msgspec.structs.astuple(problem))
            for path in troubled
            if not tops or any(top in ("", ".", path) or path.startswith(f"{top}/") for top in tops)
            for problem in problems_of(Neighbourhood(self._space.index, self.note(path)))
        ]

    def _from_root(self, reference: str) -> str:
        """A reference that is a file's full path, as a path from the root."""
        reference = reference.encode(errors="replace").decode()
        if os.path.isabs(reference):
            file = Path(os.path.realpath(os.path.dirname(reference)), os.path.basename(reference))
            for candidate in (file, Path(os.path.realpath(reference))):
                if candidate.is_relative_to(self.root):
                    return candidate.relative_to(self.root).as_posix()
        return reference.removeprefix("./")

    # Queues

    @indexed
    def queue(
        self, name: str | None = None, *, everything: bool = False, matching: str = ""
    ) -> list[Item]:
        """Items, most urgent first. `everything` adds the snoozed and the merely possible."""
        if name in (None, "conflicts"):
            self.detect()
        views = (
            self.view(each, everything=everything, matching=matching)
            for each in ([name] if name else QUEUES)
        )
        return [item for view in views for item in view.window()]

    @indexed
    def view(self, name: str, *, everything: bool = False, matching: str = "") -> Queue:
        """A queue to page through, as far as detection has come. Read it inside `consult`."""
        if name not in QUEUES:
            raise Refused(f"there is no queue {name!r}. {suggestion(name, QUEUES)}")
        narrowing = self._space.search().narrowing(matching) if matching.strip() else None
        return Queue(self._space.db, name, None if everything else self._space.seconds(), narrowing)

    @indexed
    def items_about(self, reference: str) -> list[Item]:
        return self._space.items.about([self.note(reference).path])

    def _item(self, reference: str) -> Item | None:
        kind, _, digest = reference.rpartition("-")
        if kind not in KINDS or len(digest) != 10:
            return None
        if (
            not self._space.items.get(reference)
            and KINDS[kind][0] == "conflicts"
            and not self._followed
        ):
            self.detect()
        return self._space.items.get(reference)

    @indexed
    def parties(self, item: Item) -> list[str]:
        """The notes of a conflict, with any third that contradicts both."""
        return advice.parties(self._space, item)

    def likelier(self, notes: list[Note]) -> Advice | None:
        return advice.likelier(self._space, notes)

    @indexed
    def filing(self, reference: str) -> Filing:
        """The keys and folder that approving an inbox note would give it."""
        case = Case(self._space, Decision(Verb.APPROVE))
        return approving.filing(case, case.open(self.note(reference).path))

    @indexed
    def completion(self, key: str, start: str) -> str | None:
        return vocabulary.completion(self._space, key, start)

    @indexed
    def change(self, reference: str) -> Change:
        """What a delta would do to its target as that is now."""
        case = Case(self._space, Decision(Verb.APPROVE))
        return amending.change_of(case, case.open(self.note(reference).path))

    @indexed
    def proposals_for(self, reference: str) -> list[str]:
        """The open deltas to a note."""
        around = Neighbourhood(self._space.index, self.note(reference))
        return [
            n.path
            for n in around.sources(relations.AMENDS)
            if n.delta and n.state is State.PROPOSED
        ]
