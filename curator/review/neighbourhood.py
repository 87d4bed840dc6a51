"""One note with the notes that bear on it: who claims to replace it, and who is at odds with it."""

from collections.abc import Iterator
from functools import cached_property

from curator.formats.registry import FORMATS
from curator.model import relations
from curator.model.note import IN_PLAY, RETIRED, SERVED, Edge, Note, State
from curator.model.words import keywords
from curator.store.index import Index


class Neighbourhood:
    def __init__(self, index: Index, note: Note) -> None:
        self.index = index
        self.note = note
        self.outgoing = index.edges_from(note.path) if note.links else []
        self.incoming = index.edges_to(note.path, relations.BINDING)

    def targets(self, *wanted: str) -> list[Note]:
        return self._notes([edge.path for edge in self.outgoing if edge.relation in wanted])

    def sources(self, *wanted: str) -> list[Note]:
        return self._notes([edge.source for edge in self.incoming if edge.relation in wanted])

    def either_way(self, *wanted: str) -> list[Note]:
        return list({n.path: n for n in self.targets(*wanted) + self.sources(*wanted)}.values())

    def _notes(self, paths: list[str | None]) -> list[Note]:
        others = [path for path in paths if path and path != self.note.path]
        return sorted(self.index.notes(others).values(), key=lambda n: n.path) if others else []

    def successors(self) -> list[Note]:
        return self.sources(relations.SUPERSEDES) + self.targets(relations.SUPERSEDED_BY)

    def predecessors(self) -> list[Note]:
        return self.targets(relations.SUPERSEDES) + self.sources(relations.SUPERSEDED_BY)

    @cached_property
    def claimants(self) -> list[Note]:
        """Served notes that are said to supersede this one, while it is still in place."""
        if self.note.own_state not in SERVED:
            return []
        return list({n.path: n for n in self.successors() if n.own_state in SERVED}.values())

    def retired_support(self, *wanted: str) -> list[Note]:
        replaced = {note.path for note in self.predecessors()}
        return [n for n in self.targets(*wanted) if n.state in RETIRED and n.path not in replaced]

    def state(self) -> State:
        """The note's state, with other notes' claims taken into account."""
        note = self.note
        if self.claimants:
            yields = FORMATS[note.format].yields_to_claims
            admitted = yields or self.targets(relations.SUPERSEDED_BY)
            undisputed = not note.reviewed and not self.in_cycle()
            return State.SUPERSEDED if admitted and undisputed else State.CHALLENGED
        if (
            note.own_state is State.LIVE
            and not note.reviewed
            and self.retired_support(relations.EVIDENCE)
        ):
            return State.CHALLENGED
        return note.own_state

    def in_cycle(self) -> bool:
        """Whether following its successors leads back to it."""
        seen, pending = set(), self.successors()
        while pending:
            other = pending.pop()
            if other.path == self.note.path:
                return True
            if other.path not in seen:
                seen.add(other.path)
                pending += Neighbourhood(self.index, other).successors()
        return False

    def reports(self) -> Iterator[tuple[Note, list[str]]]:
        """Each open record that names this note as one side of a conflict, with both sides."""
        for report in self.sources(relations.DISPUTES):
            edges = self.index.edges_from(report.path)
            sides = [
                edge.path for edge in edges if edge.relation == relations.DISPUTES and edge.path
            ]
            if report.state is State.RECORD and len(set(sides)) == len(sides) == 2:
                yield report, sides

    def pattern_rivals(self) -> list[Note]:
        """Notes that a typed vault's resolver would weigh against this one."""
        note = self.note
        if not note.topic:
            return []
        subject = {word for word in keywords(note.title) if len(word) > 2}
        others = self.index.sharing("topic", note.topic, note)
        return [other for other in others if not subject.isdisjoint(keywords(other.title))]

    def is_open_with(self, other: Note) -> bool:
        """Whether a disagreement with `other` would still need a person."""
        if self.note.state not in IN_PLAY or other.state not in IN_PLAY:
            return False
        if self.joined_to(other, relations.SUPERSEDES, relations.SUPERSEDED_BY):
            return False
        settling = (relations.COEXISTS, relations.DISTINCT)
        both_say_so = _has(self.outgoing, other, settling) and _has(self.incoming, other, settling)
        return not both_say_so or self.note.changed or other.changed

    def joined_to(self, other: Note, *wanted: str) -> bool:
        if _has(self.outgoing, other, wanted) or _has(self.incoming, other, wanted):
            return True
        unloaded = set(wanted).difference(relations.BINDING)
        return any(link.relation in unloaded for link in other.links) and _has(
            self.index.edges_from(other.path), self.note, wanted
        )


def _has(edges: list[Edge], other: Note, wanted: tuple[str, ...]) -> bool:
    return any(edge.relation in wanted and other.path in (edge.source, edge.path) for edge in edges)
