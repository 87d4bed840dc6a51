"""Decide what, if anything, to report about two notes."""

from typing import NamedTuple

from curator.model.claims import Finding, FindingKind
from curator.review.detect.features import match_features
from curator.review.detect.pairs import Match, Pair


class Verdict(NamedTuple):
    finding: Finding
    anchor: int


def judge(pair: Pair) -> Verdict | None:
    if pair.applies_elsewhere:
        return None
    for match in pair.matches:
        seen = match_features(pair, match)
        is_clash = seen.get("is_value") or seen.get("is_negation") or seen.get("is_opposite")
        if is_clash and not seen["spare_most"] and not seen.get("title_foreign_least"):
            return verdict(pair, match, "contradiction", 0.9, match.alignment.reason)
    return None


def verdict(pair: Pair, match: Match, kind: FindingKind, score: float, reason: str) -> Verdict:
    sentences = match.first.text, match.second.text
    finding = Finding(pair.first.path, pair.second.path, kind, round(score, 3), reason, *sentences)
    return Verdict(finding, pair.anchor(match)[1])
