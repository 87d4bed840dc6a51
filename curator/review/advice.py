"""Help with a conflict: who is involved, and who is likelier to be right. Only a person decides."""

import math

from curator.model.found import Advice
from curator.model.item import Item
from curator.model.note import WAITING, Note
from curator.model.time import days_between, duration
from curator.model.trust import age_of, effective_confidence
from curator.review.workspace import Workspace

_MOST_AT_ONCE = 4


def parties(space: Workspace, item: Item) -> list[str]:
    """The item's notes, and any other that contradicts every one of them."""
    found = list(item.notes)
    if item.kind == "contradiction":
        pairs = [set(other.notes) for other in space.items.about(found) if other.kind == item.kind]
        for path in sorted(set[str]().union(*pairs).difference(found)):
            if all({path, party} in pairs for party in item.notes) and len(found) < _MOST_AT_ONCE:
                found.append(path)
    return found


def likelier(space: Workspace, notes: list[Note]) -> Advice | None:
    """None when the evidence is too even to say."""
    ranked = sorted(notes, key=lambda note: -sum(_lead(space, note, other)[0] for other in notes))
    margin, reasons = _lead(space, ranked[0], ranked[1])
    return Advice(ranked[0].path, ", ".join(reasons[:2])) if margin >= 0.5 and reasons else None


def _lead(space: Workspace, note: Note, other: Note) -> tuple[float, list[str]]:
    """By how much `note` is ahead, and its best reasons."""
    now = space.seconds()
    points: list[tuple[float, str]] = [
        (
            math.log2((note.sources + 1) / (other.sources + 1)),
            f"{note.sources} sources to {other.sources}",
        ),
        (_vouched(note) - _vouched(other), "a person reviewed it"),
        ((age_of(other, now) == "stale") - (age_of(note, now) == "stale"), "the other is stale"),
        (((other.state in WAITING) - (note.state in WAITING)) / 2, "it is live already"),
    ]
    ours, theirs = (effective_confidence(n, now, space.settings.bank) for n in (note, other))
    if ours is not None and theirs is not None:
        points.append((4 * (ours - theirs), f"confidence {ours:.2f} to {theirs:.2f}"))
    mine, others = (n.verified or n.created for n in (note, other))
    if mine and others and (days := days_between(others, mine)):
        points.append(
            (math.copysign(math.log1p(abs(days) / 60), days), f"{duration(abs(days))} newer")
        )
    return sum(score for score, _ in points), [
        why for score, why in sorted(points, reverse=True) if score > 0.2
    ]


def _vouched(note: Note) -> bool:
    return bool(note.reviewed) and not note.changed
