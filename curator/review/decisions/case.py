"""One decision while it is being worked out."""

import posixpath

from curator.formats.changeset import Draft
from curator.formats.spelling import Names
from curator.model import relations
from curator.model.decision import Decision
from curator.model.errors import Refused
from curator.model.note import RETIRED, Link, Naming, State
from curator.model.plan import Plan
from curator.model.words import listed
from curator.notes.markdown import links_in
from curator.review.neighbourhood import Neighbourhood
from curator.review.workspace import Workspace
from curator.store import names
from curator.store.gitignore import keep_ignored


class Skipped(Refused):
    """A refusal about one note that does not stop a decision on the others."""


class Case:
    def __init__(self, space: Workspace, decision: Decision) -> None:
        self.space = space
        self.index = space.index
        self.decision = decision
        self.changes = space.changeset(decision.seen)
        self.changes.keep_excerpts = decision.keep_excerpt
        self.judged: dict[str, Draft] = {}
        self.retired: dict[str, Draft] = {}
        self.successors: dict[str, Draft] = {}  # by the path of the retired note
        self.challenged: set[str] = set()
        self.losing: set[str] = set()  # to be retired once their successor is approved
        self.aside: set[str] = set()  # stamped, but not named by the person
        self.settled: set[frozenset[str]] = set()  # pairs that it closes
        self.impact: list[str] = []
        self.snoozed: list[str] = []
        self._stamps: dict[str, str] = {}

    def open(self, reference: str) -> Draft:
        return self.changes.open(self.index.find(reference).path)

    def around(self, draft: Draft) -> Neighbourhood:
        return Neighbourhood(self.index, self.index.note(draft.note.path) or draft.note)

    def concern(self, draft: Draft) -> None:
        """Count a note among the decision's subjects, without a review stamp."""
        self.judged[draft.note.path] = draft

    def judge(self, draft: Draft, reason: str = "") -> None:
        """Count a note among the decision's subjects, and stamp it once all edits are made."""
        if draft.note.changed and draft.note.path not in self._stamps:
            # What was settled about its earlier words must not be carried over to these.
            draft.remove("coexists_with", "distinct_from")
        self.concern(draft)
        self._stamps[draft.note.path] = reason or self.decision.reason

    def require_in_play(self, draft: Draft) -> None:
        note = draft.note
        if note.state in RETIRED or note.path in self.retired:
            state = note.state if note.state in RETIRED else "being retired"
            raise Refused(f"{note.name} is {state}; restore brings it back")
        if note.state is State.RECORD:
            raise Refused(f"{note.name} is a record of something settled, not knowledge")

    def name(self, draft: Draft, holder: Draft) -> str:
        """How `holder` should name `draft`: by its id if that is beyond doubt, else by path."""
        note = draft.current()
        if not note.id or note.id == holder.note.id or "," in note.id or ";" in note.id:
            return note.home
        found = self._resolve(Link(note.id, "", "", Naming.ID), holder)
        is_new = note.id != draft.note.id or draft.original is None
        return note.id if found == [draft.note.path] or (is_new and not found) else note.home

    def names(self, draft: Draft, holder: Draft) -> Names:
        """A test of whether a reference in `holder` means `draft`."""

        def test(written: str) -> bool:
            link = next(iter(links_in(written)), Link(written, "", ""))
            return draft.note.path in self._resolve(link, holder)

        return test

    def _resolve(self, link: Link, holder: Draft) -> list[str]:
        key = names.key_of(link.target)
        return [c.path for c in names.targets(link, holder.note, self.index.candidates([key])[key])]

    def plan(self, summary: str) -> Plan:
        changes = self.changes
        for path, reason in self._stamps.items():
            self.judged[path].stamp(reason)
        changes.finish()
        moves = changes.moves()
        keep_ignored(changes, [(move.path, move.to) for move in moves] + changes.copies)
        self._warn_of_lost_links()
        subjects = self.judged.keys() - self.aside
        further = [
            path
            for path, draft in changes.drafts.items()
            if draft.touched and path not in subjects and draft.note.state is not State.RECORD
        ]
        return Plan(
            verb=self.decision.verb.value,
            summary=summary,
            steps=changes.steps(),
            notes=tuple(self.judged),
            further=tuple(further),
            impact=tuple(self.impact),
            notices=tuple(changes.notices),
            items=tuple(self.snoozed),
            until=self.decision.until,
            reason=self.decision.reason,
        )

    def _warn_of_lost_links(self) -> None:
        """curator still follows links to and from a moved note. Other tools go by the path."""
        for path, draft in self.changes.drafts.items():
            if draft.path == path or draft.original is None:
                continue
            incoming = self.index.edges_to(path, [relations.LINKS_TO])
            lost = {
                edge.source
                for edge in incoming
                if "/" in edge.target or edge.target.endswith(".md")
            }
            if any(
                link.naming is Naming.PATH and not link.target.startswith("/")
                for link in draft.note.links
            ):
                lost.add(path)
            if lost:
                self.changes.notice(
                    f"Moving {posixpath.basename(path)} breaks, for other tools, links in "
                    f"{listed(sorted(lost))}."
                )
