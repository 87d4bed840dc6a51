"""Decide what, if anything, to report about two notes."""

from typing import NamedTuple

from rapidfuzz.distance import Indel

from curator.model.claims import Finding, FindingKind
from curator.review.detect import opinions
from curator.review.detect.alignment import Alignment
from curator.review.detect.features import Features, match_features, repeat_features
from curator.review.detect.inference import Infer
from curator.review.detect.keys import slots_of
from curator.review.detect.lexicon import HEDGES
from curator.review.detect.pairs import RELATED, Match, Pair
from curator.review.detect.scorer import Scorers, log_odds
from curator.review.detect.steps import swapped_step

_LIKELY = 0.5
_LIKELY_WHEN_SURER = 0.4
_LIKELY_AGAINST_A_LOG = 0.9
_FEWEST_WORDS = 12  # in a titled note, for "nearly the same" to mean something
_POSSIBLE = 0.25
_LEAST_COVERED = 0.3
_NEARLY_THE_SAME = 0.9
_TEMPLATE = 8  # wording that more notes than this share is a form they filled in


class Verdict(NamedTuple):
    finding: Finding
    anchor: int  # the slot of the key on whose rarity it rests


class Suspicion(NamedTuple):
    score: float
    match: Match
    features: Features


class Judge:
    def __init__(self, scorers: Scorers, infer: Infer | None = None) -> None:
        self._scorers = scorers
        self._infer = infer

    def __call__(self, pair: Pair) -> Verdict | None:
        if not pair.is_comparable:
            return None
        logs = pair.first.is_log + pair.second.is_log
        clash = self.contradiction(pair)
        if clash and logs < 2 and clash.score >= self._likely(pair, logs):
            return _verdict(pair, clash, "contradiction", clash.match.alignment.reason)
        if not logs and (verdict := self._as_wholes(pair)):
            return verdict
        if clash and (clash.score >= _POSSIBLE or clash.features["sole_swap_in_one_frame"]):
            return _verdict(pair, clash, "possible", clash.match.alignment.reason)
        return None

    def _likely(self, pair: Pair, logs: int) -> float:
        """The score from which a contradiction is shown."""
        if logs:
            return _LIKELY_AGAINST_A_LOG
        # In a note of one sentence, no context can explain a difference away.
        is_all_there = all(len(note.claims) == 1 for note in pair.notes)
        return _LIKELY_WHEN_SURER if self._infer or is_all_there else _LIKELY

    def _as_wholes(self, pair: Pair) -> Verdict | None:
        if not _is_related(pair):
            return None
        if step := swapped_step(pair):
            swapped = Suspicion(pair.overlap, step, {})
            return _verdict(pair, swapped, "contradiction", "the order is reversed")
        repeat = self.duplicate(pair)
        if repeat and repeat.score >= _LIKELY:
            return _verdict(pair, repeat, "duplicate", "says the same")
        if likeness := _near_sameness(pair):
            similar = Suspicion(likeness, pair.closest, {})
            return _verdict(pair, similar, "similar", "nearly the same text")
        return None

    def _suspicions(self, pair: Pair) -> list[Suspicion]:
        """The claims that may contradict each other, scored by their wording alone."""
        matches = (match for match in pair.matches if pair.anchor(match)[0] <= _TEMPLATE)
        return [
            self._by_wording(pair, match) for match in matches if _is_comparable(match.alignment)
        ]

    def contradiction(self, pair: Pair) -> Suspicion | None:
        best = max(self._suspicions(pair), key=lambda found: found.score, default=None)
        if not self._infer:
            return best
        if _is_related(pair) and opinions.reads_whole(pair):
            best = best or self._by_wording(pair, pair.closest)
        elif not best or best.score < _POSSIBLE:
            return best
        features = {
            **best.features,
            "wording": log_odds(best.score),
            **opinions.on_claims(self._infer, best.match),
            **opinions.on_notes(self._infer, pair),
        }
        score = self._scorers.contradiction_with_model(features)
        if not opinions.reads_whole(pair):
            score = min(score, best.score)  # it has not seen the context, so it may only object
        return Suspicion(score, best.match, features)

    def duplicate(self, pair: Pair) -> Suspicion | None:
        if (
            not _is_related(pair)
            or pair.one_links_to_the_other
            or pair.code_differs
            or pair.shares_only_filler
            or _differs_in_a_fact(pair)
        ):
            return None
        features = repeat_features(pair)
        score = self._scorers.duplicate(features)
        if self._infer and opinions.reads_whole(pair):
            features |= {"wording": log_odds(score), **opinions.on_notes(self._infer, pair)}
            score = self._scorers.duplicate_with_model(features)
        return Suspicion(score, pair.closest, features)

    def _by_wording(self, pair: Pair, match: Match) -> Suspicion:
        features = match_features(pair, match)
        return Suspicion(self._scorers.contradiction(features), match, features)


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


def _is_related(pair: Pair) -> bool:
    if pair.first.is_long and pair.second.is_long and pair.coverage[1] < _LEAST_COVERED:
        return False  # long notes always share some common words
    is_close = pair.overlap >= RELATED and pair.own_overlap >= RELATED
    return is_close and not pair.are_siblings and pair.anchor(pair.closest)[0] <= _TEMPLATE


def _differs_in_a_fact(pair: Pair) -> bool:
    """Whether two claims are the same but for one thing, which a merge would lose."""
    for alignment in (match.alignment for match in pair.matches):
        if any(change.kind == "value" and change.anchors == 2 for change in alignment.changes):
            return True
        if len(alignment.changes) == 1:
            change = alignment.changes[0]
            is_whole_difference = all(
                set(unmatched) <= set(run.tokens)
                for unmatched, run in zip(alignment.unmatched, change.runs, strict=True)
            )
            same_lead = change.first.tokens[0].lead == change.second.tokens[0].lead
            if is_whole_difference and (
                change.kind != "word" or (change.anchors == 2 and same_lead)
            ):
                return True
    return False


def _near_sameness(pair: Pair) -> float:
    """How much of their wording two notes share, if nearly all and under the same title."""
    if pair.overlap < 0.8 or pair.first.title.lower() != pair.second.title.lower():
        return 0
    words = [[word for claim in note.claims for word in claim.text.split()] for note in pair.notes]
    if min(map(len, words)) < (_FEWEST_WORDS if pair.first.title else 2 * _FEWEST_WORDS):
        return 0  # the one word that differs is as likely to be the subject
    return Indel.normalized_similarity(*words, score_cutoff=_NEARLY_THE_SAME)


def _verdict(pair: Pair, found: Suspicion, kind: FindingKind, reason: str) -> Verdict:
    paths = pair.first.path, pair.second.path
    sentences = found.match.first.text, found.match.second.text
    finding = Finding(*paths, kind, round(found.score, 3), reason, *sentences)
    return Verdict(finding, int(slots_of(pair.anchor(found.match)[1:], pair.first.scope)[0]))
