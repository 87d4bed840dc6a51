"""Work a decision out into a plan: find its subjects, and send each to the rule for its verb."""

from collections.abc import Callable
from datetime import timedelta

import msgspec

from curator.formats.changeset import Draft
from curator.model.decision import Decision, Verb
from curator.model.errors import Refused
from curator.model.item import Item
from curator.model.note import State
from curator.model.plan import Plan
from curator.model.time import day_of
from curator.model.words import counted, listed
from curator.review.decisions import (
    amending,
    approving,
    origins,
    pairs,
    playbooks,
    retiring,
    signals,
)
from curator.review.decisions.case import Case, Skipped
from curator.review.workspace import Workspace

_DONE = {
    Verb.APPROVE: "Approved {}",
    Verb.REJECT: "Rejected {}",
    Verb.SUPERSEDE: "Superseded {} by {by}",
    Verb.COEXIST: "Kept side by side: {}",
    Verb.DISMISS: "Dismissed {}",
    Verb.MERGE: "Merged {} into {by}",
    Verb.ARCHIVE: "Archived {}",
    Verb.INVALIDATE: "Invalidated {}",
    Verb.RESTORE: "Restored {}",
    Verb.VERIFY: "Verified {}",
    Verb.SNOOZE: "Snoozed {} until {until}",
    Verb.ADJUST: "Set {keys} on {}",
    Verb.REPAIR: "Repaired {}",
    Verb.RETRACT: "Retracted {}",
    Verb.PROMOTE: "Promoted {}",
    Verb.ROLLBACK: "Rolled {} back to {version}",
    Verb.FORK: "Forked {} as {destination}",
}
_ITEM_NAMES = {
    "banner": "the banner in {0}",
    "skill-request": "the request for {0}",
    "recurring-exception": "a change for {0}",
    "outcome-due": "the outcome of {0}",
    "problem": "the repair of {0}",
    "replaced": "that {1} replaces {0}",
}


def plan(space: Workspace, decision: Decision) -> Plan:
    if decision.verb is Verb.TIDY:
        from curator.review.tidy import plan_tidy

        return plan_tidy(Case(space, decision))
    if not decision.subjects:
        raise Refused(f"{decision.verb} needs a note")
    if decision.verb is Verb.SNOOZE:
        decision = _with_date(space, decision)
    case = Case(space, decision)
    case.changes.check_seen()
    names = _retract(case) if decision.verb is Verb.RETRACT else _decide(case)
    retiring.follow_through(case, challenge=decision.verb is not Verb.MERGE)
    by = case.open(decision.by).note.name if decision.by else ""
    details = msgspec.structs.asdict(decision) | {"by": by, "keys": ", ".join(decision.keys)}
    subjects = listed(names) if len(names) <= 3 else counted(len(names), "note")
    return case.plan(_DONE[decision.verb].format(subjects, **details))


def _with_date(space: Workspace, decision: Decision) -> Decision:
    today = day_of(space.seconds())
    until = decision.until or today + timedelta(space.settings.freshness.snooze_days)
    if until <= today:
        raise Refused(f"{until} is not in the future")
    return msgspec.structs.replace(decision, until=until)


def _retract(case: Case) -> list[str]:
    for origin in case.decision.subjects:
        origins.retract(case, origin)
    return list(case.decision.subjects)


def _decide(case: Case) -> list[str]:
    """Apply the verb, and return the names of what it was applied to."""
    decision, verb = case.decision, case.decision.verb
    names: list[str] = []
    drafts: dict[Draft, None] = {}
    for reference in dict.fromkeys(decision.subjects):
        item = case.space.items.get(reference)
        named = [case.changes.open(path) for path in item.notes] if item else [case.open(reference)]
        if item and _decide_item(case, item, named):
            names += _names_of(item, named, verb)
        else:
            winner = case.open(decision.by) if item and decision.by else None
            drafts |= dict.fromkeys(draft for draft in named if draft is not winner)
    if not drafts:
        return names
    if verb in (Verb.COEXIST, Verb.DISMISS):
        pairs.keep_all(case, list(drafts), related=verb is Verb.COEXIST)
    elif verb in (Verb.SUPERSEDE, Verb.MERGE):
        if not decision.by:
            raise Refused(f"{verb} needs the note that is to stay")
        pairs.supersede(case, list(drafts), case.open(decision.by), merging=verb is Verb.MERGE)
    else:
        return names + _each(case, list(drafts), _FOR_ONE_NOTE[verb])
    return names + [draft.note.name for draft in drafts]


def _names_of(item: Item, drafts: list[Draft], verb: Verb) -> list[str]:
    names = [draft.note.name for draft in drafts]
    if item.kind in _ITEM_NAMES and verb is not Verb.SNOOZE:
        return [_ITEM_NAMES[item.kind].format(*names)]
    return names


def _each(case: Case, drafts: list[Draft], rule: Callable[[Case, Draft], object]) -> list[str]:
    """Verify and repair skip the notes that they must not touch; all else is all or nothing."""
    done, skipped = [], []
    for draft in drafts:
        try:
            rule(case, draft)
            done.append(draft.note.name)
        except Skipped as refusal:
            skipped.append(refusal)
            case.changes.notice(f"Skipped: {refusal}.")
    if not done:
        raise skipped[0]
    return done


def _decide_item(case: Case, item: Item, drafts: list[Draft]) -> bool:
    """Decide an item as such. False where deciding it is deciding its notes."""
    verb, draft = case.decision.verb, drafts[0]
    if verb not in item.verbs:
        raise Refused(
            f"{verb} does not apply to this {item.kind} item; it takes {', '.join(item.verbs)}"
        )
    agreed = verb is Verb.APPROVE
    match verb, item.kind:
        case Verb.SNOOZE, _:
            for each in drafts:
                _snooze(case, each, [item])
        case _, "banner":
            signals.remove_banner(case, draft, item)
        case _, "skill-request":
            signals.answer_request(case, draft, granted=agreed)
        case _, "recurring-exception":
            signals.weigh_exception(case, draft, item, draft_delta=agreed)
        case Verb.APPROVE, "outcome-due":
            signals.record_outcome(case, draft)
        case _, "problem":
            signals.repair(case, draft)
        case Verb.APPROVE, "replaced":
            pairs.supersede(case, [draft], drafts[1])
        case _, "replaced":
            pairs.refuse_claim(case, draft, drafts[1])
        case ((Verb.COEXIST | Verb.DISMISS), _):
            pairs.keep_all(case, drafts, related=verb is Verb.COEXIST)
        case _:
            if len(drafts) > 1 and not (case.decision.by and case.open(case.decision.by) in drafts):
                raise Refused(f"that item is a pair; name one of its notes: {listed(item.notes)}")
            return False
    return True


def _snooze(case: Case, draft: Draft, items: list[Item] | None = None) -> None:
    case.concern(draft)
    draft.set("review_after", case.decision.until)
    case.snoozed += (item.id for item in items or case.space.items.about([draft.note.path]))


def _approve(case: Case, draft: Draft) -> None:
    if draft.note.delta:
        amending.amend(case, draft)
    else:
        approving.approve(case, draft)


def _invalidate(case: Case, draft: Draft) -> None:
    by = case.open(case.decision.by) if case.decision.by else None
    retiring.retire(case, draft, State.INVALIDATED, by)


_FOR_ONE_NOTE: dict[Verb, Callable[[Case, Draft], object]] = {
    Verb.APPROVE: _approve,
    Verb.REJECT: retiring.reject,
    Verb.ARCHIVE: retiring.archive,
    Verb.INVALIDATE: _invalidate,
    Verb.RESTORE: retiring.restore,
    Verb.VERIFY: approving.verify,
    Verb.SNOOZE: _snooze,
    Verb.ADJUST: approving.adjust,
    Verb.REPAIR: signals.repair,
    Verb.PROMOTE: origins.promote,
    Verb.ROLLBACK: playbooks.rollback,
    Verb.FORK: playbooks.fork,
}
