"""Decide what, if anything, to report about two notes."""

import math
from typing import NamedTuple

from rapidfuzz.distance import Indel

from curator.model.claims import Finding, FindingKind
from curator.review.detect.excerpts import is_read_whole
from curator.review.detect.hearing import Hearing, Suspect
from curator.review.detect.inference import Infer
from curator.review.detect.keys import slots_of
from curator.review.detect.opinions import claims_at_odds, opinion
from curator.review.detect.pairs import Match, Pair
from curator.review.detect.scorer import log_odds, probability, scorer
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
_MODEL_SHARE = 0.7  # of a score's log-odds
_FEWEST_WORDS = 12  # in a titled note, for "nearly the same" to mean something
_NEARLY_THE_SAME = 0.9
_UNALIGNED = "they say otherwise"


class Verdict(NamedTuple):
    finding: Finding
    anchor: int  # the slot of the key on whose rarity it rests


def judge(pair: Pair, infer: Infer | None = None) -> Verdict | None:
    if not pair.is_comparable:
        return None
    hearing = Hearing(pair)
    scored = [
        (_by_wording(hearing, suspect, is_final=not infer), suspect) for suspect in hearing.suspects
    ]
    if not scored:
        return None
    by_wording = max(score for score, _ in scored)
    _, suspect = max(scored, key=_clarity)
    clash, repeat = by_wording, 0.0
    if hearing.allows_merging:
        repeat = scorer("duplicate")(hearing.signals)
    if infer and (hearing.as_wholes or clash >= _WORTH_ASKING):
        contradiction, entailment = opinion(infer, pair)
        clash = _blend(clash, contradiction)
        if hearing.allows_merging and is_read_whole(*pair.notes):
            repeat = _blend(repeat, entailment)
    elif repeat and (clash >= _DOUBT or hearing.may_disagree):
        repeat = 0

    needs_the_model = by_wording < _LIKELY
    if clash > repeat and clash >= _likely(pair, by_the_model=needs_the_model):
        if infer and by_wording < _WORTH_ASKING:
            suspect = Suspect(claims_at_odds(infer, pair), {})
        return _verdict(pair, "contradiction", clash, suspect.match, suspect.reason or _UNALIGNED)
    has_a_log = pair.first.is_log or pair.second.is_log
    if hearing.as_wholes and not has_a_log and (verdict := _as_wholes(pair, repeat)):
        return verdict
    if clash >= _POSSIBLE or suspect.features.get("sole_swap_in_one_frame"):
        return _verdict(pair, "possible", clash, suspect.match, suspect.reason or _UNALIGNED)
    return None


def _by_wording(hearing: Hearing, suspect: Suspect, *, is_final: bool) -> float:
    score = scorer("contradiction")(suspect.features)
    if hearing.is_explained(suspect.match):
        return min(score, _WORTH_ASKING)
    if is_final and hearing.is_vague(suspect):
        return score**2
    return max(score, _LIKELY) if hearing.is_unmistakable(suspect.match) else score


def _clarity(scored: tuple[float, Suspect]) -> tuple[bool, float]:
    """Two titles that disagree show it best."""
    score, suspect = scored
    are_titles = suspect.features.get("titles_compared") == 2
    return are_titles and score >= _LIKELY and bool(suspect.reason), score


def _blend(by_wording: float, by_model: float) -> float:
    odds = _MODEL_SHARE * log_odds(by_model) + (1 - _MODEL_SHARE) * log_odds(by_wording)
    return probability(odds)


def _likely(pair: Pair, *, by_the_model: bool) -> float:
    if pair.first.is_log or pair.second.is_log:
        return math.inf if pair.first.is_log and pair.second.is_log else _LIKELY_AGAINST_A_LOG
    if all(len(note.claims) == 1 for note in pair.notes):
        return _LIKELY_IN_ONE_SENTENCE
    if by_the_model:
        return _LIKELY_BY_THE_MODEL if is_read_whole(*pair.notes) else _LIKELY_BY_EXCERPTS
    return _LIKELY


def _as_wholes(pair: Pair, repeat: float) -> Verdict | None:
    if step := swapped_step(pair):
        return _verdict(pair, "contradiction", pair.overlap, step, "the order is reversed")
    if repeat >= _LIKELY:
        return _verdict(pair, "duplicate", repeat, pair.closest, "says the same")
    if likeness := _near_sameness(pair):
        return _verdict(pair, "similar", likeness, pair.closest, "nearly the same text")
    return None


def _near_sameness(pair: Pair) -> float:
    """How much of their wording two notes share, if nearly all and under the same title."""
    if pair.overlap < 0.8 or pair.first.title.lower() != pair.second.title.lower():
        return 0
    words = [[word for claim in note.claims for word in claim.text.split()] for note in pair.notes]
    if min(map(len, words)) < (_FEWEST_WORDS if pair.first.title else 2 * _FEWEST_WORDS):
        return 0  # the one word that differs is as likely to be the subject
    return Indel.normalized_similarity(*words, score_cutoff=_NEARLY_THE_SAME)


def _verdict(pair: Pair, kind: FindingKind, score: float, match: Match, reason: str) -> Verdict:
    paths = pair.first.path, pair.second.path
    finding = Finding(*paths, kind, round(score, 3), reason, match.first.text, match.second.text)
    return Verdict(finding, int(slots_of([pair.anchor(match)[1]], pair.first.scope)[0]))
