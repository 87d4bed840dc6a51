"""A note's problems: its own, and those that only show beside other notes."""

from collections.abc import Iterator

from curator.model import relations
from curator.model.note import IN_PLAY, Edge, Link, Naming, Problem
from curator.model.words import fold, listed
from curator.review.neighbourhood import Neighbourhood
from curator.store.names import standing_of

_SUCCESSION = (relations.SUPERSEDES, relations.SUPERSEDED_BY)


def problems_of(around: Neighbourhood) -> list[Problem]:
    found = (*around.note.problems, *_broken_links(around), *_shared_id(around), *_cycle(around))
    return sorted(dict.fromkeys(found), key=lambda problem: problem.line)


def _resolved(around: Neighbourhood) -> Iterator[tuple[Link, Edge]]:
    return zip(around.note.links, around.outgoing, strict=False)


def _broken_links(around: Neighbourhood) -> Iterator[Problem]:
    if around.note.own_state not in IN_PLAY:
        return
    for link, edge in _resolved(around):
        if link.naming is Naming.ID and edge.path is None:
            fault = "names several notes" if edge.ambiguous else "is not in the vault"
            yield Problem(link.line, f"broken link: {link.relation} {link.target}, which {fault}")


def _shared_id(around: Neighbourhood) -> Iterator[Problem]:
    note = around.note
    holds_id = note.id_line and not standing_of(note)
    if holds_id and (twins := around.index.sharing("declared_id", fold(note.id or ""), note)):
        paths = listed(twin.path for twin in twins)
        yield Problem(note.id_line, f"duplicate id: {note.id} is also {paths}")


def _cycle(around: Neighbourhood) -> Iterator[Problem]:
    note = around.note
    targets = {link: edge.path for link, edge in _resolved(around) if link.relation in _SUCCESSION}
    if targets and (note.path in targets.values() or around.in_cycle()):
        line = min(link.line for link in targets)
        yield Problem(line, f"supersession cycle: {note.name} ends up superseding itself")
