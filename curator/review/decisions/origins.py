"""Decisions about where knowledge came from and where it holds: retract and promote."""

import posixpath

from curator.formats.changeset import Draft
from curator.model import relations
from curator.model.errors import Refused
from curator.model.note import IN_PLAY, RETIRED, SERVED, State
from curator.model.words import fold
from curator.notes import values
from curator.notes.version import REVIEW_KEYS
from curator.notes.yaml import Value
from curator.review.decisions import retiring
from curator.review.decisions.case import Case

_ONLY_IN_ITS_SCOPE = ("supersedes", "contradicts", "challenged_by", *sorted(REVIEW_KEYS))
_ONLY_IN_ITS_PROJECT = ("project", "evidence", "source-experiments", "links", "refs", "last-ref")


def retract(case: Case, origin: str) -> None:
    contributed = case.index.labelled("origin", origin)
    drafts = [case.changes.open(note.path) for note in contributed if note.own_state in IN_PLAY]
    drafts = [d for d in drafts if fold(origin) in map(fold, (*d.note.origins, d.note.author))]
    drafts = [
        d
        for d in drafts
        if fold(origin) not in (fold(str(o)) for o in d.items("retracted_sources"))
    ]
    if not drafts:
        raise Refused(f"no note in use comes from {origin!r}")
    unsupported = [draft for draft in drafts if not _has_other_support(draft, origin)]
    for draft in drafts:
        if draft in unsupported:
            retiring.retire(
                case,
                draft,
                State.ARCHIVED,
                reason=case.decision.reason or f"{origin} was retracted",
            )
        else:
            case.concern(draft)
            draft.add(
                "retracted_sources",
                next((o for o in draft.note.origins if fold(o) == fold(origin)), origin),
            )
    pending, visited = list(unsupported), set[str]()
    while pending:
        newer = pending.pop()
        for note in case.around(newer).predecessors():
            if (
                note.own_state is not State.SUPERSEDED
                or note.path in case.judged
                or note.path in visited
            ):
                continue
            visited.add(note.path)
            older = case.changes.open(note.path)
            if fold(origin) in map(fold, note.origins) and not _has_other_support(older, origin):
                pending.append(older)  # it stays retired, but what it displaced may come back
            elif all(
                n.path in case.retired or n.state in RETIRED
                for n in case.around(older).successors()
            ):
                retiring.restore(case, older, f"what superseded it came from {origin}")


def _has_other_support(draft: Draft, origin: str) -> bool:
    """An author and the one run that produced a note are a single source, not two."""
    note = draft.note
    others = [o for o in note.origins if fold(o) not in (fold(origin), fold(note.author))]
    from_its_own_run = fold(origin) == fold(note.author) and bool(values.texts(_runs(draft)))
    return not note.delta and len(others) > from_its_own_run


def _runs(draft: Draft) -> Value:
    source = draft.get("source")
    return source.get("trajectories") if isinstance(source, dict) else None


def promote(case: Case, draft: Draft) -> None:
    note, around = draft.note, case.around(draft)
    if not note.scope:
        raise Refused(f"{note.name} is in the shared scope already")
    if around.note.state not in SERVED:
        raise Refused(f"{note.name} is {around.note.state}, and only a served note can be promoted")
    for edge in case.index.edges_to(note.path, [relations.DERIVED_FROM]):
        if (copy := case.index.note(edge.source)) and not copy.scope and copy.state in IN_PLAY:
            raise Refused(f"{note.name} was promoted before, as {copy.path}")
    top, _, below = note.path.partition("/")
    label, in_project = posixpath.basename(note.scope), note.scope != top
    shared = f"{case.changes.settings.shared_folder}/{label}-{posixpath.basename(note.path)}"
    unit = draft.format.unit(wanted := shared if in_project else below)
    if unit != wanted and case.changes.tree.exists(unit):
        raise Refused(f"the shared scope has a {unit} already")
    new = case.changes.create(wanted, draft.text)
    case.changes.copies.append((note.path, new.path))
    new.remove(*_ONLY_IN_ITS_SCOPE, *(_ONLY_IN_ITS_PROJECT if in_project else ()))
    new.discard(
        "links",
        lambda link: (
            values.text_in(link, "relation") in (relations.SUPERSEDES, relations.CONTRADICTS)
        ),
    )
    if note.id_line and (
        in_project or case.index.sharing("declared_id", fold(note.name), new.current())
    ):
        new.set("id", f"{label}-{note.name}")
    new.set("promoted_from", note.path)
    new.note = new.current()
    new.format = case.changes.reader.format_named(new.note.format)
    case.judge(new)
