"""What speaks for and against two notes contradicting or repeating each other."""

from functools import cached_property
from typing import NamedTuple

from curator.review.detect.alignment import Alignment
from curator.review.detect.contrast import contrast
from curator.review.detect.features import match_features
from curator.review.detect.keys import TEMPLATE
from curator.review.detect.lexicon import HEDGES
from curator.review.detect.pairs import Match, Pair
from curator.review.detect.scorer import Features
from curator.review.detect.tokens import parse

_FEW = 3  # notes


class Suspect(NamedTuple):
    match: Match
    features: Features


def named_difference(match: Match) -> str | None:
    """The difference in a few words, if the claims line up well enough to name one."""
    return match.alignment.reason if _is_comparable(match.alignment) else None


class Hearing:
    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self._matches = [match for match in pair.matches if pair.anchor(match)[0] <= TEMPLATE]
        is_a_form = pair.matches and not self._matches
        self.as_wholes = pair.is_related and not pair.are_siblings and not is_a_form

    @cached_property
    def signals(self) -> Features:
        return contrast(self.pair)

    @property
    def suspects(self) -> list[Suspect]:
        """The claims that may contradict each other."""
        pair = self.pair
        if self._matches:
            return list(map(self._suspect, self._matches))
        return [Suspect(pair.closest, self.signals | {"unmatched": 1})] if self.as_wholes else []

    def _suspect(self, match: Match) -> Suspect:
        nameable = {"nameable": _is_comparable(match.alignment)}
        return Suspect(match, {**self.signals, **match_features(self.pair, match), **nameable})

    def is_explained(self, match: Match) -> bool:
        """Whether nothing differs, or mere words do and one note cites the other."""
        kinds = {change.kind for change in match.alignment.changes}
        cites = kinds <= {"word"} and self.pair.one_links_to_the_other
        return cites or match.first.text == match.second.text

    def is_vague(self, suspect: Suspect) -> bool:
        """Whether no difference can be named, or in long notes only that of a word."""
        is_a_word = self.pair.are_long and "is_word" in suspect.features
        return is_a_word or not named_difference(suspect.match)

    def is_unmistakable(self, match: Match) -> bool:
        """Whether unrelated notes hold one rare sentence, each with its own value.

        Long notes meet by chance, but hardly so, and nothing else in them bears on it.
        """
        if self.pair.is_related or match.first.terms != match.second.terms:
            return False
        alignment, (crowd, _) = match.alignment, self.pair.anchor(match)
        return (
            crowd <= _FEW
            and [change.kind for change in alignment.changes] == ["value"]
            and len(alignment.shared) > 2
            and not match.first.opens_with_pronoun
            and match.first.text.endswith(".")
            and len({tuple(t.lead for t in s.tokens) for s in (alignment.first, alignment.second)})
            == 1
        )

    @cached_property
    def allows_merging(self) -> bool:
        """Whether nothing rules out that they are duplicates, whatever a scorer makes of them."""
        pair = self.pair
        return self.as_wholes and not (
            len(pair.shared) < 2
            or pair.one_links_to_the_other
            or pair.code_differs
            or pair.shares_only_filler
            or pair.anchor(pair.closest)[0] > TEMPLATE
            or any(_differs_in_a_fact(match.alignment) for match in pair.matches)
        )

    @property
    def may_disagree(self) -> bool:
        """Whether an amount or a denial is in one note only. A model can tell; wording cannot."""
        claims = [parse(claim.text).tokens for claim in self.pair.closest]
        denies = [any(token.negation for token in claim) for claim in claims]
        is_against = [any(t.negation or t.is_opposite for t in claim) for claim in claims]
        is_lone_denial = any(denies) and not all(is_against)
        return bool(
            is_lone_denial or self.signals["rival_amounts"] or self.signals["opposed_terms"]
        )


def _is_comparable(alignment: Alignment) -> bool:
    """Other words are no disagreement unless they fill the same place in a flat assertion."""
    if not alignment.changes:
        return False
    change = alignment.changes[0]
    if change.kind not in ("name", "word"):
        return True
    spare = max(map(len, alignment.unmatched))
    is_loose = spare > len(alignment.shared) * (3 if change.anchors else 1)
    hedges = [not side.words.isdisjoint(HEDGES) for side in (alignment.first, alignment.second)]
    return not is_loose and hedges[0] == hedges[1]


def _differs_in_a_fact(alignment: Alignment) -> bool:
    """Whether two claims are the same but for one thing, which a merge would lose."""
    if any(change.kind == "value" and change.anchors == 2 for change in alignment.changes):
        return True
    if len(alignment.changes) != 1:
        return False
    change = alignment.changes[0]
    is_whole_difference = all(
        set(unmatched) <= set(run.tokens)
        for unmatched, run in zip(alignment.unmatched, change.runs, strict=True)
    )
    same_lead = change.first.tokens[0].lead == change.second.tokens[0].lead
    return is_whole_difference and (change.kind != "word" or (change.anchors == 2 and same_lead))
