"""Small networks that weigh signals. `tests/benchmarks/fit_scorers.py` fits their weights."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from pathlib import Path

import numpy as np

Features = dict[str, float]
_MODEL_SHARE = 0.7  # of a blend's log-odds


def both(name: str, amounts: Iterable[float]) -> Features:
    """A signal from each note, such that it does not matter which comes first."""
    least, most = sorted(amounts)
    return {f"{name}_least": least, f"{name}_most": most}


def weights_file(question: str) -> Path:
    return Path(__file__).with_name("weights") / f"{question}.npz"


class Scorer:
    """A linear score, corrected by one layer of hidden units for signals that count together."""

    def __init__(self, file: Path) -> None:
        with np.load(file) as weights:
            self._places = {name: at for at, name in enumerate(weights["names"].tolist())}
            self._inputs, self._biases, self._outputs = (
                weights[part].astype(float) for part in ("inputs", "biases", "outputs")
            )

    def __call__(self, features: Features) -> float:
        """A probability. An absent signal is zero, and one that the fit never met is ignored."""
        amounts = np.zeros(len(self._places) + 1)
        amounts[list(map(self._places.get, features, repeat(-1)))] = list(features.values())
        units = amounts[:-1] @ self._inputs + self._biases
        return _probability(units[0] + units[1:].clip(0) @ self._outputs)


@cache
def scorer(question: str) -> Scorer:
    return Scorer(weights_file(question))


def blend(by_wording: float, by_model: float) -> float:
    odds = _MODEL_SHARE * _log_odds(by_model) + (1 - _MODEL_SHARE) * _log_odds(by_wording)
    return _probability(odds)


def _probability(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


def _log_odds(chance: float) -> float:
    bounded = min(max(chance, 0.001), 0.999)
    return math.log(bounded / (1 - bounded))
