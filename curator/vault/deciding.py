"""Make decisions, and take them back."""

from contextlib import suppress
from datetime import date
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any

import msgspec

from curator.model.decision import Decision, Verb
from curator.model.errors import Changed, Refused
from curator.model.item import Item
from curator.model.note import Page
from curator.model.plan import Entry, Plan
from curator.model.words import listed
from curator.vault.base import indexed
from curator.vault.looking import Looking

if TYPE_CHECKING:
    from curator.store.writer import Writer

Subject = str | Item | Page  # a Page also pins the decision to the text that it holds


class Deciding(Looking):
    @indexed
    def plan(self, decision: Decision) -> Plan:
        """Work out what a decision would change, and change nothing."""
        from curator.review.decisions import planner

        references = [self._from_root(subject) for subject in decision.subjects]
        for reference in references:
            self._item(reference)
        by = decision.by and self._from_root(decision.by)
        return planner.plan(
            self._space, msgspec.structs.replace(decision, subjects=tuple(references), by=by)
        )

    def apply(self, plan: Plan) -> Entry:
        """Make a plan's changes, all or none, and journal them."""
        if self.read_only:
            raise Refused(self.read_only)
        if not plan.steps:
            raise Refused("there is nothing to change")
        try:
            return self._writer().apply(plan, self.clock(), self._space.reviewer)
        finally:
            if not self.auto_refresh:
                with suppress(Refused):  # the files are right, whatever became of the cache
                    self.refresh(plan.paths)

    def decide(self, decision: Decision) -> Entry:
        self.recover()
        return self.apply(self.plan(decision))

    def approve(self, *subjects: Subject, **options: Any) -> Entry:
        """`options` are fields of `Decision`, here and in the methods that follow."""
        return self._decide(Verb.APPROVE, subjects, options)

    def reject(self, *subjects: Subject, **options: Any) -> Entry:
        return self._decide(Verb.REJECT, subjects, options)

    def supersede(self, *older: Subject, by: Subject, **options: Any) -> Entry:
        return self._decide(Verb.SUPERSEDE, older, options, by)

    def merge(self, *duplicates: Subject, into: Subject, **options: Any) -> Entry:
        return self._decide(Verb.MERGE, duplicates, options, into)

    def coexist(self, *subjects: Subject, **options: Any) -> Entry:
        return self._decide(Verb.COEXIST, subjects, options)

    def dismiss(self, *subjects: Subject, **options: Any) -> Entry:
        return self._decide(Verb.DISMISS, subjects, options)

    def archive(self, *subjects: Subject, **options: Any) -> Entry:
        return self._decide(Verb.ARCHIVE, subjects, options)

    def invalidate(self, *subjects: Subject, by: Subject | None = None, **options: Any) -> Entry:
        return self._decide(Verb.INVALIDATE, subjects, options, by)

    def restore(self, *subjects: Subject, **options: Any) -> Entry:
        return self._decide(Verb.RESTORE, subjects, options)

    def verify(self, *subjects: Subject, **options: Any) -> Entry:
        return self._decide(Verb.VERIFY, subjects, options)

    def snooze(self, *subjects: Subject, until: date | None = None) -> Entry:
        return self._decide(Verb.SNOOZE, subjects, {"until": until})

    def retract(self, origin: str, **options: Any) -> Entry:
        return self._decide(Verb.RETRACT, (origin,), options)

    def promote(self, subject: Subject, **options: Any) -> Entry:
        return self._decide(Verb.PROMOTE, (subject,), options)

    def _decide(
        self,
        verb: Verb,
        subjects: tuple[Subject, ...],
        options: dict[str, Any],
        by: Subject | None = None,
    ) -> Entry:
        seen = {page.note.path: page.text for page in (*subjects, by) if isinstance(page, Page)}
        references = tuple(map(_reference, subjects))
        return self.decide(
            Decision(verb, references, _reference(by) if by else None, seen=seen, **options)
        )

    def commit(self, entries: list[Entry]) -> str | None:
        """With the setting `git.commit`, commit the files that these entries changed.

        Returns a line about the commit, or None if none was called for.
        """
        if not self.settings.git.commit or self.read_only:
            return None
        from curator.store.commit import commit

        try:
            return commit(self.root, entries)
        except Refused as error:
            raise Refused(f"the changes were made, but not committed: {error}") from None

    # The journal

    def undo_plan(self, entry: int | None = None) -> Plan:
        return self._space.journal.undo_plan(entry)

    def redo_plan(self) -> Plan:
        return self._space.journal.redo_plan()

    def undo(self, entry: int | None = None) -> Entry:
        """Revert the latest decision, or an older one whose files have not changed since."""
        self.recover()
        plan = self.undo_plan(entry)
        try:
            return self.apply(plan)
        except Changed as error:
            if not (blocking := self._later_on_same_files(plan)):
                raise
            names = listed(f"entry {other.id} ({other.plan.summary})" for other in blocking)
            raise Refused(f"{error.path} was changed again by {names}; undo that first") from None

    def _later_on_same_files(self, undo: Plan) -> list[Entry]:
        """The decisions in force that followed the one to undo, and changed one of its files."""
        undone, paths = self.undone(), set(undo.paths)
        later = takewhile(lambda e: e.id > (undo.target or 0), self._space.journal.entries())
        in_force = (e for e in later if not e.plan.target and e.id not in undone)
        return [entry for entry in in_force if paths.intersection(entry.plan.paths)]

    def redo(self) -> Entry:
        self.recover()
        return self.apply(self.redo_plan())

    def log(self, limit: int | None = 50) -> list[Entry]:
        """The journal, newest first."""
        return list(islice(self._space.journal.entries(), limit))

    def undone(self) -> set[int]:
        """The ids of the entries that are undone."""
        return self._space.journal.undone()

    def journal_damage(self, limit: int = 50) -> list[str]:
        return self._space.journal.damage(limit)

    def unfinished(self) -> str | None:
        """A message about a decision that a crash interrupted. It changes nothing."""
        return self._writer().unfinished()

    def recover(self) -> str | None:
        """Roll back a decision that a crash interrupted, and say so."""
        message = None if self.read_only else self._writer().recover()
        if message and not self.auto_refresh:
            self.refresh()
        return message

    def _writer(self) -> "Writer":
        from curator.store.writer import Writer

        return Writer(self._space.tree)


def _reference(subject: Subject) -> str:
    if isinstance(subject, str):
        return subject
    return subject.id if isinstance(subject, Item) else subject.note.path
