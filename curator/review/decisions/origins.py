"""Decisions about where knowledge came from and where it holds: retract and promote."""

import posixpath

from curator.formats.changeset import Draft
from curator.formats.reading import relation_of
from curator.model import relations
from curator.model.errors import Refused
from curator.model.note import IN_PLAY, RETIRED, SERVED, Note, State
from curator.model.words import fold
from curator.notes import values
from curator.notes.version import REVIEW_KEYS
from curator.notes.yaml import Value
from curator.review.decisions import playbooks, retiring
from curator.review.decisions.case import Case

_RIVALRIES = (relations.SUPERSEDES, relations.CONTRADICTS)
_ONLY_IN_ITS_SCOPE = ("supersedes", "contradicts", "challenged_by", *sorted(REVIEW_KEYS))
_ONLY_IN_ITS_PROJECT = ("project", "evidence", "source-experiments", "links", "refs", "last-ref")


def retract(case: Case, origin: str) -> None:
    drafts = _contributed(case, origin)
    if not drafts:
        raise Refused(f"no note in use comes from {origin!r}")
    unsupported = [draft for draft in drafts if not _has_other_support(draft, origin)]
    reason = case.decision.reason or f"{origin} was retracted"
    for draft in drafts:
        if draft in unsupported:
            retiring.retire(case, draft, State.ARCHIVED, reason=reason)
        else:
            case.concern(draft)
            draft.add("retracted_sources", _as_spelled(draft.note, origin))
    _bring_back_displaced(case, unsupported, origin)


def _as_spelled(note: Note, origin: str) -> str | None:
    """The origin as the note spells it, if the note comes from it."""
    return next((name for name in (*note.origins, note.author) if fold(name) == fold(origin)), None)


def _contributed(case: Case, origin: str) -> list[Draft]:
    notes = (note for note in case.index.labelled("origin", origin) if note.own_state in IN_PLAY)
    drafts = (case.changes.open(note.path) for note in notes)
    return [
        draft
        for draft in drafts
        if (name := _as_spelled(draft.note, origin))
        and name not in draft.items("retracted_sources")
    ]


def _bring_back_displaced(case: Case, archived: list[Draft], origin: str) -> None:
    pending, visited = list(archived), set(case.judged)
    while pending:
        for note in case.around(pending.pop()).predecessors():
            if note.own_state is not State.SUPERSEDED or note.path in visited:
                continue
            visited.add(note.path)
            older = case.changes.open(note.path)
            successors = case.around(older).successors()
            if _as_spelled(note, origin) and not _has_other_support(older, origin):
                pending.append(older)  # it stays retired, but what it displaced may come back
            elif all(n.path in case.retired or n.state in RETIRED for n in successors):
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
    playbooks.warn_of_siblings(case, draft)
    new.remove(*_ONLY_IN_ITS_SCOPE, *(_ONLY_IN_ITS_PROJECT if in_project else ()))
    new.discard("links", lambda link: relation_of(link) in _RIVALRIES)
    if note.id_line and (
        in_project or case.index.sharing("declared_id", fold(note.name), new.current())
    ):
        new.set("id", f"{label}-{note.name}")
    new.set("promoted_from", note.path)
    new.note = new.current()
    new.format = case.changes.reader.format_named(new.note.format)
    case.judge(new)
