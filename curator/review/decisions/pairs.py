"""Settle what two or more notes say against each other."""

from itertools import combinations

from curator.formats.changeset import Draft
from curator.model.errors import Refused
from curator.model.note import RETIRED, SERVED, WAITING, State
from curator.review.decisions import approving, retiring
from curator.review.decisions.case import Case


def supersede(case: Case, losers: list[Draft], winner: Draft, *, merging: bool = False) -> None:
    case.require_in_play(winner)
    if winner in losers:
        raise Refused(f"{winner.note.name} cannot be its own successor")
    if winner.note.delta or any(loser.note.delta for loser in losers):
        raise Refused("a proposed change is approved or rejected, not superseded")
    for loser in losers:
        case.require_in_play(loser)
        retiring.withdraw_claim(case, winner, loser)
    if (state := case.around(winner).note.state) in RETIRED and not all(
        claimant.path in (loser.note.path for loser in losers)
        for claimant in case.around(winner).claimants
    ):
        raise Refused(f"{winner.note.name} is {state} itself; restore brings it back")
    case.losing |= {loser.note.path for loser in losers}
    if winner.note.state in WAITING:
        winner = approving.approve(case, winner)
    case.judge(winner)
    for loser in losers:
        if merging:
            winner.format.absorb(winner, loser, case.names(winner, loser))
        if loser.note.path not in case.retired:
            retiring.retire(case, loser, State.SUPERSEDED, winner)
        _pass_on_claims(case, loser, winner)
        case.aside.discard(loser.note.path)
        case.settled.add(frozenset((loser.note.path, winner.note.path)))


def _pass_on_claims(case: Case, loser: Draft, winner: Draft) -> None:
    """What the loser only claimed to supersede would be live again once the loser is retired."""
    if loser.note.state not in SERVED:
        return
    for note in case.around(loser).predecessors():
        if note.own_state in SERVED and note.path not in (winner.note.path, *case.losing):
            winner.format.succeed(winner, case.name(case.changes.open(note.path), winner))


def refuse_claim(case: Case, older: Draft, newer: Draft) -> None:
    """Keep both notes, and settle the pair, or it would come straight back as a conflict."""
    retiring.withdraw_claim(case, older, newer)
    for draft, other in ((older, newer), (newer, older)):
        case.judge(draft)
        draft.format.dismiss(draft, other, case.name(other, draft))
    case.settled.add(frozenset((older.note.path, newer.note.path)))


def keep_all(case: Case, drafts: list[Draft], *, related: bool) -> None:
    """Coexist, where the notes are `related` and each holds in its context; else dismiss."""
    if len(set(drafts)) < 2:
        raise Refused("it takes two different notes")
    for draft in drafts:
        case.require_in_play(draft)
        case.judge(draft)
    for first, second in combinations(drafts, 2):
        around = case.around(first)
        if second.note.path in (n.path for n in around.predecessors() + around.successors()):
            retiring.withdraw_claim(case, first, second)
            retiring.withdraw_claim(case, second, first)
        elif not around.is_open_with(case.around(second).note) and len(drafts) == 2:
            raise Refused(f"{first.note.name} and {second.note.name} are settled already")
        for draft, other in ((first, second), (second, first)):
            if related:
                scope = case.decision.scope if draft is drafts[0] else ""
                draft.format.coexist(draft, other, case.name(other, draft), scope)
            else:
                draft.format.dismiss(draft, other, case.name(other, draft))
        case.settled.add(frozenset((first.note.path, second.note.path)))
