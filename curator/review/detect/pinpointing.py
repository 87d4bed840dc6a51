"""Which two claims to show for a contradiction, and what to call their difference.

Two notes are judged as wholes, and their most alike claims are often mere rewordings. So each two
claims are judged once more, by themselves.
"""

from heapq import nlargest
from itertools import product

from curator.review.detect.excerpts import chosen_claims, prose
from curator.review.detect.hearing import Hearing, named_difference
from curator.review.detect.inference import Infer
from curator.review.detect.pairs import Match, Pair
from curator.review.detect.reading import Claim
from curator.review.detect.scorer import blend, scorer
from curator.review.detect.tokens import parse

UNNAMED = "they seem to disagree"
_MOST_TRIED = 16
_CLEAR = 0.3
_OF_TITLES = 0.2  # added to two titles that clearly disagree, since they say it best


def pinpoint(pair: Pair, suspected: Match, infer: Infer | None) -> tuple[Match, str]:
    if pair.are_single_claims:
        return suspected, named_difference(suspected) or UNNAMED
    scored = [(match, _by_wording(pair, match)) for match in _worth_trying(pair, suspected)]

    def worth(found: tuple[Match, float]) -> float:
        match, score = found
        if infer:
            by_model = infer(*sorted(prose([claim]) for claim in match)).contradiction
            score = blend(max(score, 0.05), by_model)
        are_titles = (match.first.text, match.second.text) == (pair.first.title, pair.second.title)
        return score + _OF_TITLES * (are_titles and score >= _CLEAR)

    best, by_wording = found = max(scored, key=worth)
    if by_wording >= _CLEAR and (reason := named_difference(best)):
        return best, reason
    # A wrong sentence misleads more than none, and the first claim is the note's own heading.
    return best if worth(found) >= _CLEAR else Match(*(n.claims[0] for n in pair.notes)), UNNAMED


def _worth_trying(pair: Pair, suspected: Match) -> list[Match]:
    def assertions(side: int) -> list[Claim]:
        title = pair.notes[side].title
        claims = filter(pair.is_own, chosen_claims(pair, side))
        return [claim for claim in claims if claim.text != title or not parse(title).is_topic]

    every = map(Match._make, product(assertions(0), assertions(1)))
    return [suspected, *nlargest(_MOST_TRIED, every, key=lambda match: pair.weight(match.shared))]


def _by_wording(pair: Pair, match: Match) -> float:
    alone = Hearing(pair.narrowed_to(match))
    if not (alone.pair.matches and named_difference(match) and (suspects := alone.suspects)):
        return 0
    alignment, score = match.alignment, scorer("contradiction")(suspects[0].features)
    if alignment.changes[0].kind == "word":
        return score**2
    is_all_that_differs = len(alignment.changes) == 1 and alignment.changes[0].anchors == 2
    return score + _CLEAR * is_all_that_differs
