"""Decide what, if anything, to report about two notes."""

import math
from typing import NamedTuple

from rapidfuzz.distance import Indel

from curator.model.claims import Finding, FindingKind
from curator.review.detect.excerpts import is_read_whole
from curator.review.detect.hearing import Hearing, Suspect, named_difference
from curator.review.detect.inference import Infer
from curator.review.detect.keys import slots_of
from curator.review.detect.opinions import opinion
from curator.review.detect.pairs import Match, Pair
from curator.review.detect.pinpointing import UNNAMED, pinpoint
from curator.review.detect.scorer import blend, scorer
from curator.review.detect.steps import swapped_step

# The scores from which a finding is shown.
_LIKELY = 0.45
_LIKELY_IN_ONE_SENTENCE = 0.33  # where no context can explain a difference away
_LIKELY_BY_THE_MODEL = 0.55
_LIKELY_BY_EXCERPTS = 0.8  # the model has not seen the rest of the notes
_LIKELY_AGAINST_A_LOG = 0.9
_POSSIBLE = 0.2
_WORTH_ASKING = 0.1
_DOUBT = 0.3  # of a contradiction; from there on, wording alone offers no merge
_FEWEST_WORDS = 12  # in a titled note, for "nearly the same" to mean something
_NEARLY_THE_SAME = 0.9


class Verdict(NamedTuple):
    finding: Finding
    anchor: int  # the slot of the key on whose rarity it rests


class _Scores(NamedTuple):
    suspect: Suspect
    by_wording: float  # of a contradiction, before the model had its say
    contradiction: float
    duplicate: float


def judge(pair: Pair, infer: Infer | None = None) -> Verdict | None:
    if not pair.is_comparable or not (scores := _score(hearing := Hearing(pair), infer)):
        return None
    suspect, by_wording, clash, repeat = scores

    def verdict(kind: FindingKind, score: float, shown: Match, reason: str) -> Verdict:
        paths, sentences = (
            (pair.first.path, pair.second.path),
            (shown.first.text, shown.second.text),
        )
        _, anchor = pair.anchor(suspect.match)
        finding = Finding(*paths, kind, round(score, 3), reason, *sentences)
        return Verdict(finding, int(slots_of([anchor], pair.first.scope)[0]))

    as_wholes = hearing.as_wholes and not (pair.first.is_log or pair.second.is_log)
    if as_wholes and (step := swapped_step(pair)):
        return verdict("contradiction", pair.overlap, step, "the order is reversed")
    if clash > repeat and clash >= _likely(pair, by_the_model=by_wording < _LIKELY):
        return verdict("contradiction", clash, *pinpoint(pair, suspect.match, infer))
    if as_wholes and repeat >= _LIKELY:
        return verdict("duplicate", repeat, pair.closest, "says the same")
    if as_wholes and (likeness := _near_sameness(pair)):
        return verdict("similar", likeness, pair.closest, "nearly the same text")
    if clash >= _POSSIBLE or suspect.features.get("sole_swap_in_one_frame"):
        return verdict("possible", clash, suspect.match, named_difference(suspect.match) or UNNAMED)
    return None


def _score(hearing: Hearing, infer: Infer | None) -> _Scores | None:
    scored = [(_by_wording(hearing, each, is_final=not infer), each) for each in hearing.suspects]
    if not scored:
        return None
    by_wording, suspect = max(scored, key=lambda found: found[0])
    clash = by_wording
    repeat = scorer("duplicate")(hearing.signals) if hearing.allows_merging else 0
    if infer and (hearing.as_wholes or clash >= _WORTH_ASKING):
        contradiction, entailment = opinion(infer, hearing.pair)
        clash = blend(clash, contradiction)
        if repeat and is_read_whole(*hearing.pair.notes):
            return _Scores(suspect, by_wording, clash, blend(repeat, entailment))
    if repeat and (clash >= _DOUBT or hearing.may_disagree):
        repeat = 0
    return _Scores(suspect, by_wording, clash, repeat)


def _by_wording(hearing: Hearing, suspect: Suspect, *, is_final: bool) -> float:
    score = scorer("contradiction")(suspect.features)
    if hearing.is_explained(suspect.match):
        return min(score, _WORTH_ASKING)
    if is_final and hearing.is_vague(suspect):
        return score**2
    return max(score, _LIKELY) if hearing.is_unmistakable(suspect.match) else score


def _likely(pair: Pair, *, by_the_model: bool) -> float:
    if pair.first.is_log or pair.second.is_log:
        return math.inf if pair.first.is_log and pair.second.is_log else _LIKELY_AGAINST_A_LOG
    if pair.are_single_claims:
        return _LIKELY_IN_ONE_SENTENCE
    if by_the_model:
        return _LIKELY_BY_THE_MODEL if is_read_whole(*pair.notes) else _LIKELY_BY_EXCERPTS
    return _LIKELY


def _near_sameness(pair: Pair) -> float:
    """How much of their wording two notes share, if nearly all and under the same title."""
    if pair.overlap < 0.8 or pair.first.title.lower() != pair.second.title.lower():
        return 0
    words = [[word for claim in note.claims for word in claim.text.split()] for note in pair.notes]
    if min(map(len, words)) < (_FEWEST_WORDS if pair.first.title else 2 * _FEWEST_WORDS):
        return 0  # the one word that differs is as likely to be the subject
    return Indel.normalized_similarity(*words, score_cutoff=_NEARLY_THE_SAME)
