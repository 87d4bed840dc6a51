"""The optional model's opinions, as further signals for the scorers."""

from curator.review.detect.features import Features
from curator.review.detect.inference import Infer, Inference
from curator.review.detect.pairs import Match, Pair
from curator.review.detect.reading import Reading
from curator.review.detect.scorer import log_odds

_SHORT_NOTE = 500  # characters; the model was trained on sentences, and loses its way in more


def reads_whole(pair: Pair) -> bool:
    return all(len(_whole(note)) <= _SHORT_NOTE for note in pair.notes)


def on_claims(infer: Infer, match: Match) -> Features:
    return _both_ways(infer, "claims", match.first.text, match.second.text)


def on_notes(infer: Infer, pair: Pair) -> Features:
    """Each note against the other's leading claim, which the rest of a note gives context to."""
    if not reads_whole(pair):
        return {}
    answers = [
        infer(_whole(note), _as_sentence(claim.text))
        for note, other in (pair.notes, pair.notes[::-1])
        for claim in other.claims[:1]
    ]
    return _summary("lead", answers) | _both_ways(infer, "notes", *map(_whole, pair.notes))


def _both_ways(infer: Infer, name: str, first: str, second: str) -> Features:
    first, second = _as_sentence(first), _as_sentence(second)
    return _summary(name, [infer(first, second), infer(second, first)])


def _summary(name: str, answers: list[Inference]) -> Features:
    features = {}
    for label, odds in zip(Inference._fields, zip(*answers, strict=True), strict=True):
        features[f"{name}_{label}_least"] = log_odds(min(odds)) / 5
        features[f"{name}_{label}_most"] = log_odds(max(odds)) / 5
    return features


def _whole(note: Reading) -> str:
    return " ".join(_as_sentence(claim.text) for claim in note.claims)


def _as_sentence(text: str) -> str:
    return text if text.endswith(".") else text + "."
