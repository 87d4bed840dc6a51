"""Retire a note, with all that follows from it, and bring one back."""

from curator.formats.changeset import Draft
from curator.model import relations
from curator.model.errors import Refused
from curator.model.note import RETIRED, SERVED, WAITING, State
from curator.review.decisions.case import Case
from curator.review.neighbourhood import Neighbourhood
from curator.review.raising import PAIR_KINDS
from curator.store.index import Index


def impact(index: Index, paths: list[str]) -> list[str]:
    """The served notes that rest on these, directly or not, the nearest first."""
    found = dict.fromkeys(paths)
    nearest = paths
    while nearest := [path for path in index.dependants(nearest) if path not in found]:
        found |= dict.fromkeys(nearest)
    return list(found)[len(set(paths)) :]


def retire(
    case: Case, draft: Draft, state: State, by: Draft | None = None, reason: str = ""
) -> None:
    case.require_in_play(draft)
    if by is draft:
        raise Refused(f"{draft.note.name} cannot be its own successor")
    if draft.note.state in SERVED and not case.space.is_complete():
        raise Refused("the vault is still being read, so what rests on this note is not known yet")
    case.judge(draft, reason)
    case.retired[draft.note.path] = draft
    if draft.note.delta:
        draft.set("status", "rejected")
        return
    if by:
        case.successors[draft.note.path] = by
        if state is State.SUPERSEDED:
            by.format.succeed(by, case.name(draft, by))
    draft.format.retire(draft, state, case.name(by, draft) if by else None, case.decision.reason)
    put_away_demotions(case, draft)


def archive(case: Case, draft: Draft) -> None:
    note = draft.note
    if (
        note.state in RETIRED
        and note.path == note.home
        and draft.format.is_served_when_retired(draft)
    ):
        case.judge(draft)  # retired by its status alone, so its tool still serves it
        draft.move_out()
    else:
        retire(case, draft, State.ARCHIVED)


def reject(case: Case, draft: Draft) -> None:
    case.require_in_play(draft)
    if draft.note.state not in WAITING:
        raise Refused(
            f"{draft.note.name} is {draft.note.state}, not waiting for approval; archive retires it"
        )
    retire(case, draft, State.REJECTED)


def put_away_demotions(case: Case, draft: Draft) -> None:
    for report in case.around(draft).sources(relations.DEMOTES):
        if report.state is State.RECORD:
            case.changes.open(report.path).move_out()


def follow_through(case: Case, *, challenge: bool) -> None:
    """Once all subjects are dealt with: their dependants, and the conflicts that are now over."""
    was_served = [path for path, draft in case.retired.items() if draft.note.state in SERVED]
    case.impact = impact(case.index, was_served) if challenge else []
    for path in was_served:
        _tell_dependants(case, case.retired[path], challenge)
    for item in case.space.items.about(case.retired):
        if item.kind in PAIR_KINDS:
            case.settled.add(frozenset(item.notes))
    for pair in sorted(map(sorted, case.settled)):
        _close_reports(case, pair)
    for path in sorted({path for pair in case.settled for path in pair} - case.retired.keys()):
        _clear_flag_if_last(case, path)


def _tell_dependants(case: Case, retired: Draft, challenge: bool) -> None:
    successor = case.successors.get(retired.note.path)
    edges = case.index.edges_to(retired.note.path, relations.RESTS_ON)
    for path in case.index.dependants([retired.note.path]):
        if path in case.retired:
            continue
        draft = case.changes.open(path)
        how = {edge.relation for edge in edges if edge.source == path}
        if relations.EMBEDS in how and draft.format.drop_embedded(draft, retired):
            how.remove(relations.EMBEDS)
        if how and draft is not successor and (challenge or relations.EMBEDS in how):
            newer = case.name(successor, draft) if successor else None
            draft.format.challenge(draft, case.name(retired, draft), newer)
            case.challenged.add(path)


def _close_reports(case: Case, pair: list[str]) -> None:
    note = case.index.note(pair[0])
    for report, sides in Neighbourhood(case.index, note).reports() if note else ():
        if sorted(sides) == pair:
            losers = [side for side, path in enumerate(sides) if path in case.retired]
            draft = case.changes.open(report.path)
            draft.format.settle_report(draft, losers[0] if len(losers) == 1 else None)


def _clear_flag_if_last(case: Case, path: str) -> None:
    items = case.space.items.about([path])
    still_open = any(i.kind in PAIR_KINDS and frozenset(i.notes) not in case.settled for i in items)
    if not still_open and path not in case.challenged:
        draft = case.changes.open(path)
        draft.format.clear_flag(draft)


def restore(case: Case, draft: Draft, reason: str = "") -> None:
    around = case.around(draft)
    if draft.note.state not in RETIRED and not around.claimants:
        raise Refused(f"{draft.note.name} is {draft.note.state}, not retired")
    successors = [case.changes.open(note.path) for note in around.successors()]
    for successor in successors:
        withdraw_claim(case, draft, successor)
    if draft.note.state in RETIRED:
        draft.format.restore(draft)
    case.judge(draft, reason)
    refuters = [case.changes.open(note.path) for note in around.targets(relations.INVALIDATED_BY)]
    _withdraw_challenges(case, draft, [*successors, *refuters])


def _withdraw_challenges(case: Case, restored: Draft, opponents: list[Draft]) -> None:
    """Take back the flags that retiring a note put on its dependants."""
    for edge in case.index.edges_to(restored.note.path, relations.RESTS_ON):
        note = case.index.note(edge.source)
        if not note or note.own_state is not State.CHALLENGED:
            continue
        dependant = case.changes.open(note.path)
        if dependant.format.names_challenger:
            for cause in (restored, *opponents):
                dependant.format.withdraw_challenge(dependant, case.names(cause, dependant))
        elif _was_flagged_only_for(case, dependant, restored):
            _clear_flag_if_last(case, note.path)


def _was_flagged_only_for(case: Case, dependant: Draft, restored: Draft) -> bool:
    """Whether a person retired `restored`, and all else that the dependant rests on stands."""
    fallen = {note.path for note in case.around(dependant).retired_support(*relations.RESTS_ON)}
    by_a_person = restored.note.path in fallen and bool(restored.note.reviewed)
    return by_a_person and fallen <= case.judged.keys()


def withdraw_claim(case: Case, older: Draft, newer: Draft) -> None:
    """Take back, on both sides, that `newer` supersedes `older`."""
    newer.format.withdraw_succession(newer, case.names(older, newer))
    names_newer = case.names(newer, older)
    older.discard("superseded_by", lambda name: isinstance(name, str) and names_newer(name))
