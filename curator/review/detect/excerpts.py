"""What is read closely of a pair: short notes whole, and of others the nearest claims."""

from curator.review.detect.pairs import Pair
from curator.review.detect.reading import Claim, Reading

_WHOLE, _EXCERPT = 700, 420  # characters


def is_read_whole(*notes: Reading) -> bool:
    return all(sum(len(claim.text) for claim in note.claims) <= _WHOLE for note in notes)


def excerpts(pair: Pair) -> tuple[str, str]:
    first, second = (
        prose(chosen_claims(pair, side), note.title, note.applies_to)
        for side, note in enumerate(pair.notes)
    )
    return first, second


def chosen_claims(pair: Pair, side: int) -> list[Claim]:
    note = pair.notes[side]
    if is_read_whole(note):
        return note.claims
    matched = [match[side] for match in pair.matches]
    chosen, room = set[str](), _EXCERPT
    for claim in matched + sorted(note.claims, key=pair.shared_weight, reverse=True):
        if claim.text not in chosen and (len(claim.text) <= room or not chosen):
            chosen.add(claim.text)
            room -= len(claim.text)
    return [claim for claim in note.claims if claim.text in chosen]


def prose(claims: list[Claim], title: str = "", applies_to: str = "") -> str:
    """Claims as running text, with their headings."""
    parts, heading = [title], ""
    for claim in claims:
        if claim.heading != heading:
            parts.append(heading := claim.heading)
        if claim.text != title:
            parts.append(claim.text)
    parts.append(applies_to and f"Applies to: {applies_to}")
    return " ".join(part if part.endswith(".") else f"{part}." for part in parts if part)
