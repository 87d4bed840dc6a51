"""A note's problems: its own, and those that only show beside other notes."""

from curator.model import relations
from curator.model.note import IN_PLAY, Naming, Problem
from curator.model.words import fold, listed
from curator.review.neighbourhood import Neighbourhood
from curator.store.names import standing_of


def problems_of(around: Neighbourhood) -> list[Problem]:
    note = around.note
    found = list(note.problems)
    if note.own_state in IN_PLAY:
        for link, edge in zip(note.links, around.outgoing, strict=False):
            if link.naming is Naming.ID and edge.path is None:
                fault = "names several notes" if edge.ambiguous else "is not in the vault"
                found.append(
                    Problem(link.line, f"broken link: {link.relation} {link.target}, which {fault}")
                )
    holds_id = note.id_line and not standing_of(note)
    if holds_id and (twins := around.index.sharing("declared_id", fold(note.id or ""), note)):
        found.append(
            Problem(
                note.id_line,
                f"duplicate id: {note.id} is also {listed(twin.path for twin in twins)}",
            )
        )
    succession = (relations.SUPERSEDES, relations.SUPERSEDED_BY)
    links = [
        (link, edge)
        for link, edge in zip(note.links, around.outgoing, strict=False)
        if link.relation in succession
    ]
    if links and (around.in_cycle() or any(edge.path == note.path for _, edge in links)):
        found.append(
            Problem(links[0][0].line, f"supersession cycle: {note.name} ends up superseding itself")
        )
    return sorted(dict.fromkeys(found), key=lambda problem: problem.line)
