"""Apply a proposed change to its target."""

import hashlib

from curator.formats import deltas
from curator.formats.changeset import Draft
from curator.model.diff import hunks, with_hunks
from curator.model.errors import NeedsForce, NotFound, Refused
from curator.model.found import Change
from curator.model.note import SERVED, Delta
from curator.model.words import listed
from curator.review.decisions import approving
from curator.review.decisions.case import Case


def target_of(case: Case, proposal: Draft, delta: Delta) -> Draft:
    name = delta.target
    if not name:
        raise Refused(f"{proposal.note.path} names no target")
    edge = next(iter(case.index.edges_from(proposal.note.path)), None)
    if name.startswith(("/", "~", "..")) and not (edge and edge.path):
        raise Refused(f"the target {name} is outside the vault")
    try:
        # Within a scope, its own note is meant. Otherwise a name must be beyond doubt.
        linked = edge and edge.path
        is_meant = proposal.note.scope or not case.index.named(name)
        target = case.open(linked if linked and is_meant else name)
    except NotFound:
        raise Refused(f"the target {name} is missing: no note has that path, id or title") from None
    if target.note.delta:
        raise Refused(f"the target {name} is itself a proposal")
    case.require_in_play(target)
    return target


def change_of(case: Case, proposal: Draft) -> Change:
    delta = proposal.note.delta
    if delta is None:
        raise Refused(f"{proposal.note.name} is no proposed change")
    target = target_of(case, proposal, delta)
    after = target.body
    if delta.change != deltas.SEEN_AGAIN:
        after = deltas.applied(delta, proposal.body, target.body, target.note.name)
    return Change(target.note.path, target.body, after, _is_outdated(delta, target))


def _is_outdated(delta: Delta, target: Draft) -> bool:
    """An agent without curator can only know the SHA-256 of the file, so that counts too."""
    base = delta.base_hash.lower().removeprefix("sha256:")
    if base in ("", target.version):
        return False
    return len(base) < 8 or not hashlib.sha256(target.text.encode()).hexdigest().startswith(base)


def amend(case: Case, proposal: Draft) -> None:
    decision, delta = case.decision, proposal.note.delta
    case.require_in_play(proposal)
    change = change_of(case, proposal)
    assert delta  # or there would be no change
    target = case.changes.open(change.target)
    if change.outdated and not decision.force:
        raise NeedsForce(f"{target.note.name} has changed since this was drafted")
    case.judge(proposal)
    proposal.set("status", "approved")
    if delta.change == deltas.SEEN_AGAIN:
        _reinforce(case, target, proposal)
        return
    after = change.after
    if decision.hunks is not None:
        count = len(hunks(change.before, after))
        if wrong := [str(number + 1) for number in decision.hunks if not 0 <= number < count]:
            raise Refused(f"there is no hunk {listed(wrong)}; the change has {count}")
        if not decision.hunks and not delta.keys:
            raise Refused("no hunk is chosen; reject refuses the whole proposal")
        after = with_hunks(change.before, after, decision.hunks)
    # The person saw the change, not whatever else has been done to the target since its review.
    if target.note.changed:
        case.concern(target)
    else:
        case.judge(target)
    target.set_body(after)
    approving.write_keys(case, target, delta.keys)
    target.format.amended(target, decision.version, proposal.note.reason)


def _reinforce(case: Case, target: Draft, proposal: Draft) -> None:
    origin = str(proposal.get("seen_by") or proposal.note.author)
    if target.note.state not in SERVED or not origin:
        raise Refused(
            f"{target.note.name} is not served" if origin else "the report names no source"
        )
    case.concern(target)
    if origin in target.current().origins or origin in target.items("retracted_sources"):
        case.changes.notice(
            f"{target.note.name} has counted {origin} before, so it is not reinforced again."
        )
    else:
        target.format.reinforce(target, origin)
