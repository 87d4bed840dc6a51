"""What agents are given, and what they may ask for. No answer here shows an unserved note."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from curator.model.decision import Proposal
from curator.model.errors import Refused
from curator.model.found import Proposed
from curator.model.serving import (
    CONTEXT_NOTES,
    CONTEXT_TOKENS,
    Context,
    Learned,
    Lesson,
    Loadout,
    Served,
    SkillChoice,
    Term,
    Web,
)
from curator.review.serving import asking, context, finding, guarding, relating
from curator.review.serving.gate import Gate
from curator.vault.base import indexed
from curator.vault.proposing import Proposing

if TYPE_CHECKING:
    from curator.review.serving.loadouts import Kit
    from curator.review.serving.tracking import Tracker


class Serving(Proposing):
    # Reading

    @indexed
    def context(
        self,
        task: str,
        *,
        domain: str = "",
        max_notes: int = CONTEXT_NOTES,
        max_tokens: int = CONTEXT_TOKENS,
    ) -> Context:
        """The domain's summary, the entities that the task names, then the best matches."""
        return context.context(Gate(self._space), task, domain, max_notes, max_tokens)

    @indexed
    def served(self, reference: str) -> Context:
        """A note in full, or its successor, with the notes that coexist with it."""
        return context.reading(Gate(self._space), reference)

    @indexed
    def search_served(self, query: str, limit: int = 10) -> list[Served]:
        return finding.search(Gate(self._space), query, limit)

    @indexed
    def glossary(self, start: str = "", limit: int = 50) -> list[Term]:
        return finding.glossary(Gate(self._space), start, limit)

    @indexed
    def served_neighbours(
        self, reference: str, layers: Collection[str] = (), limit: int = 20
    ) -> Web:
        """No `layers` means all of them, here and in `served_route`."""
        return relating.neighbours(Gate(self._space), reference, layers, limit)

    @indexed
    def served_route(self, start: str, end: str, layers: Collection[str] = ()) -> Web:
        return relating.route(Gate(self._space), start, end, layers)

    # Writing

    @indexed
    def propose_as_agent(self, proposal: Proposal) -> Proposed:
        """Like `propose`, but only about served notes."""
        return self.propose(asking.about_served(Gate(self._space), proposal))

    @indexed
    def learn(self, lessons: Sequence[Lesson], *, dry_run: bool = False) -> list[Learned]:
        """Draft each lesson for the inbox, or report that a note's fact was seen again."""
        from curator.review.serving.learning import learn

        return list(learn(self._space, lessons, partial(self.propose, dry_run=dry_run)))

    def objections(self, file: Path, before: str, after: str) -> list[str]:
        """Why an agent should not make this change to a file. The index is not opened."""
        if not file.is_relative_to(self.root):
            return []
        path = file.relative_to(self.root).as_posix()
        return guarding.objections(self._space, path, before, after)

    # Skills

    @indexed
    def loadout(self) -> Loadout:
        from curator.review.serving.loadouts import Kit

        return Kit(self._space).shown()

    def choose_skills(self, choice: SkillChoice, *, dry_run: bool = False) -> Loadout:
        return self._change_loadout(lambda kit: kit.choose(choice), dry_run)

    def choose_skills_as_agent(self, choice: SkillChoice) -> Loadout:
        """Once there is a loadout, a skill from outside it and the profile becomes a request."""
        return self._change_loadout(lambda kit: kit.choose_as_agent(choice), False)

    def request_skill(self, skill_id: str, *, dry_run: bool = False) -> Loadout:
        return self._change_loadout(lambda kit: kit.request(skill_id), dry_run)

    def expand_skill(self, skill_id: str, *, dry_run: bool = False) -> Loadout:
        return self._change_loadout(lambda kit: kit.expand(skill_id), dry_run)

    def collapse_skill(self, skill_id: str, *, dry_run: bool = False) -> Loadout:
        return self._change_loadout(lambda kit: kit.collapse(skill_id), dry_run)

    def clear_loadout(self, *, dry_run: bool = False) -> Loadout:
        return self._change_loadout(lambda kit: kit.clear(), dry_run)

    @indexed
    def _change_loadout(self, change: Callable[["Kit"], None], dry_run: bool) -> Loadout:
        from curator.review.serving.loadouts import changed

        if self.read_only:
            raise Refused(self.read_only)
        return changed(self._space, change, write=not dry_run)

    # Running as a server

    @indexed
    def catch_up(self) -> None:
        """With `auto_refresh=False`: see every decision so far, at little cost in a large vault."""
        self._tracker.catch_up()

    @cached_property
    def _tracker(self) -> "Tracker":
        from curator.review.serving.tracking import Tracker

        return Tracker(self._space)

    def close(self) -> None:
        if tracker := self.__dict__.pop("_tracker", None):
            tracker.close()
        super().close()
