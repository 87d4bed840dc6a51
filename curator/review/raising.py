"""Which items a note raises."""

import math
from collections.abc import Iterator
from typing import Any

from curator.model import relations
from curator.model.claims import Finding
from curator.model.item import KINDS, Item, item_id
from curator.model.note import SERVED, WAITING, Note, Signal, State
from curator.model.settings import Settings
from curator.model.time import DAY, days_between, duration
from curator.model.trust import age_of
from curator.model.words import counted, listed
from curator.review.neighbourhood import Neighbourhood
from curator.review.problems import problems_of

# Within a queue, what misleads agents now comes before what only might.
_URGENCY = {
    "sync-copy": 9,
    "changed": 8,
    "contradiction": 7,
    "replaced": 6,
    "flagged": 5,
    "duplicate": 4,
    "similar": 3,
    "delta": 5,
    "note": 4,
    "skill-request": 3,
    "banner": 2,
    "recurring-exception": 1,
}
# Notes joined like this are meant to overlap or to differ.
_KIN = (
    relations.EMBEDS,
    relations.GENERALIZES,
    relations.EVIDENCE,
    relations.DERIVED_FROM,
    relations.BENDS,
    relations.OUTCOME_OF,
)
PAIR_KINDS = ("contradiction", "duplicate", "similar", "sync-copy")


def items_of(
    around: Neighbourhood, findings: list[Finding], settings: Settings, now: float
) -> list[Item]:
    note = around.note
    pairs = list(_pairs(around, findings))
    found = [*pairs, *_replacements(around), *_problem(around)]
    if note.state in WAITING and not (_is_copy(note) and any(p.kind == "sync-copy" for p in pairs)):
        found.append(waiting_item(note, around.targets(relations.AMENDS, relations.SUPERSEDES)))
    if note.state in SERVED:
        found += (item for signal in note.signals for item in _signalled(around, signal, now))
        if age_of(note, now) == "stale":
            found.append(_stale(around, settings, now))
    elif note.state in WAITING:
        found += (
            _item(s.kind, (note,), s.reason) for s in note.signals if s.kind == "skill-request"
        )
    if note.state is State.CHALLENGED:
        if note.changed:
            by = f"{note.reviewed_by} reviewed it" if note.reviewed_by else "its review"
            found.append(_item("changed", (note,), f"changed since {by}"))
        elif not around.claimants:
            # A pair explains a flag, but not that the note has lost what it rests on.
            paired = any(item.kind in PAIR_KINDS for item in pairs)
            if not paired or around.retired_support(*relations.RESTS_ON):
                found.append(_flagged(around))
    return found


def _item(kind: str, notes: tuple[Note, ...], reason: str, **details: Any) -> Item:
    paths = tuple(note.path for note in notes)
    details.setdefault("urgency", _URGENCY.get(kind, 0))
    details.setdefault("since", max((note.created for note in notes if note.created), default=None))
    return Item(
        id=item_id(kind, paths, details.get("subject", "")),
        queue=KINDS[kind][0],
        kind=kind,
        title=notes[0].title,
        reason=reason,
        notes=paths,
        **details,
    )


def waiting_item(note: Note, targets: list[Note]) -> Item:
    kind = "new" if note.state is State.INBOX else "delta" if note.delta else "note"
    replaces = f"replaces {listed(t.name for t in targets)}" if targets and not note.delta else ""
    reason = "; ".join(filter(None, (replaces, note.reason))) or (
        note.author and f"by {note.author}"
    )
    reason = reason or ("unfiled" if kind == "new" else "proposed")
    # Among equals, the one that has waited longest is first.
    urgency = _URGENCY.get(kind, 0) - (note.created or 0) / (100_000 * DAY)
    return _item(
        kind,
        (note,),
        " ".join(reason.split())[:300],
        urgency=urgency,
        related=tuple(t.path for t in targets),
    )


def _pairs(around: Neighbourhood, findings: list[Finding]) -> Iterator[Item]:
    note = around.note
    stated: dict[str, tuple[str, str]] = {}
    for other in around.pattern_rivals():
        stated[other.path] = "contradiction", f"both rule on {note.topic}"
    for other in around.either_way(relations.CONTRADICTS):
        stated[other.path] = "contradiction", "declared"
    for report, sides in around.reports():
        stated.setdefault(
            sides[sides[0] == note.path], ("contradiction", report.reason or "reported")
        )
    for other in around.either_way(relations.COPY_OF):
        stated[other.path] = "sync-copy", "a sync tool kept both versions"
    detected = {f.second if f.first == note.path else f.first: f for f in findings}
    if not stated and not detected:
        return
    for path, other in around.index.notes(stated.keys() | detected.keys()).items():
        finding = detected.get(path)
        if not around.is_open_with(other) or (
            path not in stated and around.joined_to(other, *_KIN)
        ):
            continue
        kind, reason = stated.get(path) or (detected[path].kind, detected[path].reason)
        notes = sorted((note, other), key=lambda n: (kind == "sync-copy" and _is_copy(n), n.path))
        sentences: tuple[str, ...] = ()
        if finding and kind != "sync-copy":
            sentences = (finding.first_sentence, finding.second_sentence)
            reason = finding.reason if reason == "declared" and finding.kind == kind else reason
        yield _item(
            kind,
            tuple(notes),
            reason,
            sentences=sentences,
            urgency=_URGENCY.get(kind, 0) + (path in stated) / 2,
        )


def _is_copy(note: Note) -> bool:
    return any(link.relation == relations.COPY_OF for link in note.links)


def _replacements(around: Neighbourhood) -> Iterator[Item]:
    note = around.note
    claims = [(note, newer) for newer in around.claimants]
    if note.own_state in SERVED:
        claims += [(older, note) for older in around.predecessors() if older.own_state in SERVED]
    for older, newer in claims:
        yield _item("replaced", (older, newer), f"replaced by {newer.name}", subject=older.path)


def _flagged(around: Neighbourhood) -> Item:
    fallen = around.retired_support(*relations.RESTS_ON)
    challengers = around.targets(relations.CHALLENGED_BY)
    if fallen:
        reason = "rests on " + listed(f"{note.name} ({note.state})" for note in fallen)
    elif challengers:
        reason = f"challenged by {listed(note.name for note in challengers)}"
    else:
        reason = "flagged for review"
    related = dict.fromkeys(note.path for note in fallen + challengers)
    return _item("flagged", (around.note,), reason, related=tuple(related))


def _signalled(around: Neighbourhood, signal: Signal, now: float) -> Iterator[Item]:
    related, reason = [], signal.reason
    if signal.since > now:
        return
    if signal.kind == "outcome-due" and around.sources(relations.OUTCOME_OF):
        return
    if signal.kind == "banner":
        related = around.targets(relations.AMENDS)
        related = [note for note in related if signal.subject in note.path] or related
        reason = f"cites {related[0].name}, which changed" if related else reason
    if signal.kind == "recurring-exception":
        related = [rule for rule in around.targets(relations.BENDS) if rule.state in SERVED]
        if not related:
            return
        reason += f" against {related[0].name}"
    yield _item(
        signal.kind,
        (around.note,),
        reason,
        subject=signal.subject,
        related=tuple(n.path for n in related),
        since=signal.since or None,
    )


def _stale(around: Neighbourhood, settings: Settings, now: float) -> Item:
    note = around.note
    assert note.freshness  # only a note with a rule of freshness can be stale
    stale_at = note.freshness.stale_at
    overdue = days_between(stale_at, now) + 1 if stale_at else 0
    resting = len(around.index.dependants([note.path]))
    reports = [
        report for report in around.sources(relations.DEMOTES) if report.state is State.RECORD
    ]
    hot = " (hot)" if note.references >= settings.atomic.hot_references else ""
    why = (
        f"{duration(overdue)} overdue: {note.freshness.cause}" if overdue else note.freshness.cause,
        resting and f"{counted(resting, 'note')} rest{'s' * (resting == 1)} on it",
        note.references and f"read {counted(note.references, 'time')}{hot}",
        reports and "reported for demotion",
    )
    risk = math.log1p(overdue or 30) + 1.5 * math.log1p(note.references) + 2.5 * math.log1p(resting)
    reason = "; ".join(str(part) for part in why if part)
    return _item(
        "stale",
        (note,),
        reason,
        urgency=round(risk, 3),
        since=stale_at or None,
        related=tuple(r.path for r in reports),
    )


def _problem(around: Neighbourhood) -> Iterator[Item]:
    if problems := problems_of(around):
        reason = listed((f"line {problem.line}: {problem.message}" for problem in problems), 5)
        yield _item(
            "problem",
            (around.note,),
            reason,
            urgency=int(around.note.state is State.UNREADABLE),
            since=None,
        )
