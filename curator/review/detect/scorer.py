"""Logistic scorers. `tests/benchmarks/fit_conflicts.py` fits the weights in `weights.json`."""

import math
from functools import cache
from importlib.resources import files

import msgspec

from curator.review.detect.features import Features


class Scorer(msgspec.Struct, frozen=True):
    bias: float
    weights: dict[str, float]

    def __call__(self, features: Features) -> float:
        terms = (self.weights.get(name, 0) * amount for name, amount in features.items())
        return (1 + math.tanh((self.bias + math.fsum(terms)) / 2)) / 2


class Scorers(msgspec.Struct, frozen=True):
    contradiction: Scorer
    duplicate: Scorer
    contradiction_with_model: Scorer
    duplicate_with_model: Scorer


@cache
def shipped_scorers() -> Scorers:
    weights = files("curator.review.detect").joinpath("weights.json").read_bytes()
    return msgspec.json.decode(weights, type=Scorers)


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 0.001), 0.999)
    return math.log(bounded / (1 - bounded))
