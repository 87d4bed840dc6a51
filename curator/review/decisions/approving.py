"""Approve a note, verify it, or adjust its keys."""

import posixpath
from typing import Any

from curator.formats.changeset import Draft
from curator.formats.source import inbox_above
from curator.formats.tree import ARCHIVE
from curator.model import relations
from curator.model.decision import Filing
from curator.model.errors import Refused
from curator.model.note import IN_PLAY, SERVED, WAITING, State
from curator.model.words import fold, listed
from curator.notes import values, yaml
from curator.notes.spans import canonical
from curator.notes.version import A_PERSONS_KEYS
from curator.review.decisions import retiring
from curator.review.decisions.case import Case, Skipped
from curator.review.vocabulary import hints_for
from curator.store.scan import NOT_SCANNED

FILING_KEYS = ("id", "type", "domain", "entities", "tags")
_TEXT_KEYS = ("id", "title", "name", "version", "tags", "entities", "domain")  # never numbers


def approve(case: Case, draft: Draft) -> Draft:
    """Accept a waiting note or clear a flag, and return the note that will be served."""
    case.require_in_play(draft)
    around = case.around(draft)
    if draft.note.state in WAITING:
        served = _admit(case, draft)
        for older in around.targets(relations.SUPERSEDES):
            if older.own_state in IN_PLAY and older.path not in case.retired:
                retiring.retire(case, case.changes.open(older.path), State.SUPERSEDED, served)
                case.aside.add(older.path)
        return served
    if around.claimants and not draft.note.changed:
        newer = around.claimants[0].name
        raise Refused(
            f"{newer} claims to supersede {draft.note.name}: supersede finishes that, and "
            "restore withdraws it"
        )
    if draft.note.state is State.LIVE and around.note.state is State.LIVE:
        raise Refused(f"{draft.note.name} is live already; verify records that it is still true")
    case.judge(draft)
    draft.format.clear_flag(draft)
    write_keys(case, draft, case.decision.keys)
    if not _rivals(case, draft):
        draft.format.restart_clock(draft)
    return draft


def _admit(case: Case, draft: Draft) -> Draft:
    decision, was_unfiled = case.decision, draft.note.state is State.INBOX
    case.judge(draft)
    write_keys(case, draft, (_suggested(case, draft) if was_unfiled else {}) | decision.keys)
    served = draft.format.approve(draft)
    if served.get("id") != draft.original_fields.get("id"):
        _require_free_id(case, served)
    if not _rivals(case, draft):
        served.format.restart_clock(served)
    folder = (
        served.format.folder_for(served)
        if decision.destination is None
        else _folder(decision.destination)
    )
    name = served.path[len(posixpath.dirname(served.format.unit(served.path))) :].lstrip("/")
    served.move_to(posixpath.join(folder, name))
    case.judge(served)
    return served


def _suggested(case: Case, draft: Draft) -> dict[str, Any]:
    return draft.format.suggested_keys(draft, hints_for(case.space, draft.note, draft.body))


def _require_free_id(case: Case, draft: Draft) -> None:
    note = draft.current()
    holders = [
        other.path for other in case.index.sharing("declared_id", fold(note.id or ""), draft.note)
    ]
    holders += [
        d.path
        for d in case.judged.values()
        if d is not draft and note.id and d.get("id") == note.id
    ]
    if holders:
        raise Refused(f"the id {note.id} is taken by {listed(holders)}; choose another")


def _folder(typed: str) -> str:
    folder = posixpath.normpath(typed.strip() or ".").removesuffix("/")
    if (
        inbox_above(folder)
        or f"{folder}/".startswith(ARCHIVE)
        or NOT_SCANNED.intersection(folder.split("/"))
    ):
        raise Refused(f"a note in {folder} would not be live; choose another folder")
    return "" if folder == "." else folder


def filing(case: Case, draft: Draft) -> Filing:
    """What approving an inbox note would write, for the operator to change."""
    write_keys(case, draft, _suggested(case, draft))
    keys: dict[str, str | list[str]] = {}
    for key in FILING_KEYS:
        value = draft.get(key)
        keys[key] = (
            (value if isinstance(value, str) else "")
            if key in ("id", "type")
            else list(values.texts(value))
        )
    return Filing(keys, draft.format.folder_for(draft))


def write_keys(case: Case, draft: Draft, keys: dict[str, Any]) -> None:
    """Write the keys that a person or a proposal chose."""
    if not keys:
        return
    names = set(map(canonical, keys))
    if reserved := sorted(names & {*A_PERSONS_KEYS, "status"}):
        raise Refused(f"{listed(reserved)} can only be written by a decision of its own")
    if "last_verified" in names and (rivalry := _rivalry(case, draft)):
        raise Refused(rivalry)
    known = {problem.message for problem in draft.current().problems}
    for key, value in keys.items():
        if value is None:
            draft.remove(key)
        else:
            typed = value if canonical(key) in _TEXT_KEYS else yaml.typed(yaml.textual(value))
            draft.set(key, typed, block=draft.format.block_lists)
    for problem in draft.current().problems:
        if problem.message not in known and "is ignored because" in problem.message:
            raise Refused(problem.message.replace("is ignored", "cannot be written"))


def _rivalry(case: Case, draft: Draft) -> str:
    """Why the note must not get a newer `last_verified`, if it must not."""
    rivals = listed(_rivals(case, draft))
    return rivals and (
        f"{draft.note.name} is in an open conflict with {rivals}, and the resolver picks "
        "whichever was verified last; settle that first"
    )


def _rivals(case: Case, draft: Draft) -> list[str]:
    """The notes that would lose to this one, unreviewed, if it were given a newer date."""
    around = case.around(draft)
    return [
        other.name
        for other in around.pattern_rivals()
        if around.is_open_with(other)
        and other.path not in case.retired
        and other.path not in case.losing
    ]


def verify(case: Case, draft: Draft) -> None:
    case.require_in_play(draft)
    note = case.around(draft).note
    if note.state not in SERVED:
        hint = "approve it first" if note.state in WAITING else "restore brings it back"
        raise Refused(
            f"{note.name} is {note.state}, and only a served note can be verified; {hint}"
        )
    if rivalry := _rivalry(case, draft):
        raise Skipped(rivalry)
    case.judge(draft)
    draft.format.verify(draft)
    retiring.put_away_demotions(case, draft)


def adjust(case: Case, draft: Draft) -> None:
    case.require_in_play(draft)
    keys = case.decision.keys
    if not keys:
        raise Refused("there is nothing to set")
    if "last_verified" in map(canonical, keys):
        raise Refused("last_verified is written by verify")
    case.concern(draft)
    write_keys(case, draft, keys)
