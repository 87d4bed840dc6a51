"""Two numbered procedures that do the same steps in another order."""

from itertools import pairwise

from curator.review.detect.pairs import Match, Pair


def swapped_step(pair: Pair) -> Match | None:
    """The step that each note puts first of two that they both have."""
    if not pair.titles or all(pair.titles.unmatched):
        return None
    first, second = (
        {frozenset(claim.terms): claim for claim in note.claims if claim.is_step}
        for note in pair.notes
    )
    places = {step: place for place, step in enumerate(second)}
    common = [step for step in first if step in places]
    if 2 * len(common) < max(len(first), len(second)):
        return None
    for earlier, later in pairwise(common):
        if places[earlier] > places[later] and first[earlier].heading == first[later].heading:
            return Match(first[earlier], second[later])
    return None
