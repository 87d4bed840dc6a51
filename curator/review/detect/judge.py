"""Decide what, if anything, to report about two notes."""

from typing import NamedTuple

from rapidfuzz.distance import Indel

from curator.model.claims import Finding, FindingKind
from curator.review.detect import opinions
from curator.review.detect.features import Features, match_features, repeat_features
from curator.review.detect.inference import Infer
from curator.review.detect.pairs import Match, Pair
from curator.review.detect.scorer import Scorers, log_odds

LIKELY = 0.5
_POSSIBLE = 0.25
_WORTH_ASKING = 0.03  # below this the model is too slow for the little it would find
_RELATED = 0.2  # the overlap from which two notes are compared as wholes
_NEARLY_THE_SAME = 0.9
_TEMPLATE = 8  # wording that more notes than this share is a form they filled in


class Verdict(NamedTuple):
    finding: Finding
    anchor: int  # the index key on whose rarity it rests


class Suspicion(NamedTuple):
    score: float
    match: Match
    features: Features


class Judge:
    def __init__(self, scorers: Scorers, infer: Infer | None = None) -> None:
        self._scorers = scorers
        self._infer = infer

    def __call__(self, pair: Pair) -> Verdict | None:
        if not pair.shared or pair.applies_elsewhere:
            return None
        clash = self.contradiction(pair)
        repeat = self.duplicate(pair)
        is_history = pair.first.is_log and pair.second.is_log
        if not is_history:
            if clash and clash.score >= max(LIKELY, repeat.score if repeat else 0):
                return _verdict(pair, clash, "contradiction", clash.match.alignment.reason)
            if repeat and repeat.score >= LIKELY:
                return _verdict(pair, repeat, "duplicate", "says the same")
            if repeat and (likeness := _near_sameness(pair)) >= _NEARLY_THE_SAME:
                similar = repeat._replace(score=likeness)
                return _verdict(pair, similar, "similar", "nearly the same text")
        if clash and clash.score >= _POSSIBLE:
            return _verdict(pair, clash, "possible", clash.match.alignment.reason)
        return None

    def suspicions(self, pair: Pair) -> list[Suspicion]:
        """The claims that may contradict each other, scored by their wording alone."""
        matches = (match for match in pair.matches if pair.anchor(match)[0] <= _TEMPLATE)
        return [self._by_wording(pair, match) for match in matches if match.alignment.differs]

    def contradiction(self, pair: Pair) -> Suspicion | None:
        best = max(self.suspicions(pair), key=lambda found: found.score, default=None)
        if not self._infer:
            return best
        if _is_short_and_related(pair):
            best = best or self._by_wording(pair, pair.closest)
        elif not best or best.score < _WORTH_ASKING:
            return best
        if pair.anchor(best.match)[0] > _TEMPLATE:
            return None
        features = {
            **best.features,
            "wording": log_odds(best.score),
            **opinions.on_claims(self._infer, best.match),
            **opinions.on_notes(self._infer, pair),
        }
        return Suspicion(self._scorers.contradiction_with_model(features), best.match, features)

    def duplicate(self, pair: Pair) -> Suspicion | None:
        if pair.overlap < _RELATED or pair.anchor(pair.closest)[0] > _TEMPLATE:
            return None
        features = repeat_features(pair)
        if features["changed_fact"] and pair.overlap > _NEARLY_THE_SAME:
            return Suspicion(0, pair.closest, features)  # a merge would lose one of two facts
        score = self._scorers.duplicate(features)
        if self._infer and opinions.reads_whole(pair):
            features |= {"wording": log_odds(score), **opinions.on_notes(self._infer, pair)}
            score = self._scorers.duplicate_with_model(features)
        return Suspicion(score, pair.closest, features)

    def _by_wording(self, pair: Pair, match: Match) -> Suspicion:
        features = match_features(pair, match)
        return Suspicion(self._scorers.contradiction(features), match, features)


def _is_short_and_related(pair: Pair) -> bool:
    return pair.overlap >= _RELATED and opinions.reads_whole(pair)


def _near_sameness(pair: Pair) -> float:
    """How much of their wording two notes share, unless their titles give them other subjects."""
    if pair.titles and all(pair.titles.unmatched):
        return 0
    words = [[word for claim in note.claims for word in claim.text.split()] for note in pair.notes]
    if not pair.titles and min(map(len, words)) < 20:
        return 0  # in a lone sentence, the one word that differs is as likely its subject
    return Indel.normalized_similarity(*words, score_cutoff=_NEARLY_THE_SAME)


def _verdict(pair: Pair, found: Suspicion, kind: FindingKind, reason: str) -> Verdict:
    paths = pair.first.path, pair.second.path
    sentences = found.match.first.text, found.match.second.text
    finding = Finding(*paths, kind, round(found.score, 3), reason, *sentences)
    return Verdict(finding, pair.anchor(found.match)[1])
