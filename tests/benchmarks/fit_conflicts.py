"""Fit the conflict detector's weights, and rewrite its `weights.json`.

python -m tests.benchmarks.fit_conflicts [--hold-back] PAIRS.jsonl... FOLDER...

A folder stands for ordinary prose: no two of its notes are taken to conflict.
"""

import argparse
import random
import re
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from curator.review import detect
from curator.review.detect.index import Index
from curator.review.detect.inference import Inferences
from curator.review.detect.judge import Judge
from curator.review.detect.keys import EVERY_NOTE
from curator.review.detect.packing import Docket, pack
from curator.review.detect.pairs import Pair
from curator.review.detect.reading import read
from curator.review.detect.scorer import Scorer, Scorers
from tests.benchmarks.conflicts import held_back, read_folder, read_pairs

PAIRS_A_FILE = 150  # a larger file is weighed down to this, so that its style does not take over
PROSE_WEIGHT = 1
ONE_SIDED_WEIGHT = 0.2  # of a file with no conflicts, or its style alone would mean "no conflict"
RIDGE = 0.5
AGAINST = re.compile(
    r"also_|spare_|any_|lone_|one_|crowd|note_length|title_(?!overlap)|thin_|topic|pronoun_|sibling_|second_"
    r"|headings_|code_|labelled|no_change|\w+_in_subject|\w+_at_start|value_(bound|is_approx|is_period)"
)
IN_FAVOUR = re.compile(
    r"sole_|denies_|negation_is_direct|in_order|on_topic|matched_|shared_|agreed_|note_coverage|own_|wording|\w+_anchors"
)
ROUNDS = 3
UNFITTED = Scorer(0, {"matched_least": 1, "is_value": 1, "is_negation": 1, "no_change": -1})


class Example(NamedTuple):
    pair: Pair
    label: str
    weight: float


def candidates(passages):
    """The pairs that the detector would judge in a vault of these notes."""
    index = Index(Path(":memory:"))
    notes = list(index.add(pack(list(passages))))
    index.merge_keys()
    near = sorted({(min(both), max(both)) for both in index.nearest(notes)})
    return [pair for pair in Docket(near, index.profiles(notes)).pairs() if pair.is_comparable]


def paths_of(pair):
    return pair.first.path, pair.second.path


def labelled_examples(file, hold_back):
    passages, labels = read_pairs(file)
    hidden = held_back(labels) if hold_back else set()
    weight = min(1, PAIRS_A_FILE / len(labels))
    if "conflict" not in labels.values():
        weight *= ONE_SIDED_WEIGHT
    for pair in candidates(passages):
        if paths_of(pair) not in hidden:
            label = labels.get(paths_of(pair), "neither")
            yield Example(pair, label, weight * 0.7)
            # The same two notes alone, since a small vault has no statistics to lean on.
            yield Example(Pair(*pair.notes, {EVERY_NOTE: 2}), label, weight * 0.3)


def planted_examples(file, hold_back, prose):
    """One-sentence pairs hidden in unrelated prose, or the fit would learn that long means safe."""
    passages, labels = read_pairs(file)
    hidden = held_back(labels) if hold_back else set()
    chance = random.Random(0)
    texts = {passage.path: passage.body for passage in passages}
    labels = {
        pair: label
        for pair, label in list(labels.items())[:PAIRS_A_FILE]
        if pair not in hidden and not texts[pair[0]].startswith("#")
    }

    def planted(passage):
        host = chance.choice(prose)
        filler = [claim.text for claim in chance.choices(host.claims, k=chance.randint(2, 12))]
        body = "\n\n".join([f"# {host.title}", *filler, passage.body])
        return msgspec.structs.replace(passage, body=body)

    for pair in candidates(map(planted, passages)):
        if label := labels.get(paths_of(pair)):
            yield Example(pair, "conflict" if label == "conflict" else "neither", 0.3)


def bounds_of(name):
    """With so few examples, a weight is not allowed the sign that makes no sense."""
    return (
        (None, 0) if AGAINST.match(name) else (0, None) if IN_FAVOUR.match(name) else (None, None)
    )


def fit(rows):
    """Logistic regression with a ridge penalty and bounds."""
    features, targets, weights = zip(*rows, strict=True)
    names = sorted(set().union(*features))
    table = np.array([[1, *(row.get(name, 0) for name in names)] for row in features], float)
    targets, weights = np.array(targets, float), np.array(weights)
    penalty = np.array([0, *[RIDGE] * len(names)])

    def loss(coefficients):
        odds = table @ coefficients
        error = weights @ (np.logaddexp(0, odds) - targets * odds) + penalty @ coefficients**2 / 2
        return error, table.T @ (weights * (expit(odds) - targets)) + penalty * coefficients

    bounds = [(None, None), *map(bounds_of, names)]
    bias, *fitted = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x.round(2)
    return Scorer(float(bias), {n: float(w) for n, w in zip(names, fitted, strict=True) if w})


def fit_best(examples, label, suspect):
    """Fit on the one suspicion that stands for each pair."""
    found = ((suspect(example.pair), example) for example in examples)
    return fit((best.features, each.label == label, each.weight) for best, each in found if best)


def fit_scorers(examples, infer):
    scorers = Scorers(UNFITTED, UNFITTED, UNFITTED, UNFITTED)

    def refit(name, label, suspect):
        return msgspec.structs.replace(scorers, **{name: fit_best(examples, label, suspect)})

    # A label is for two notes, not for two claims: each round picks the claims by the last fit.
    for _ in range(ROUNDS):
        scorers = refit("contradiction", "conflict", Judge(scorers).contradiction)
    scorers = refit("duplicate", "duplicate", Judge(scorers).duplicate)
    if infer:
        judge = Judge(scorers, infer)
        scorers = refit("contradiction_with_model", "conflict", asked(judge.contradiction))
        scorers = refit("duplicate_with_model", "duplicate", asked(judge.duplicate))
    return scorers


def asked(suspect):
    """Only the suspicions that the model had a say in."""
    return lambda pair: found if (found := suspect(pair)) and "wording" in found.features else None


def gather(inputs, hold_back):
    folders = [list(read_folder(path)) for path in inputs if path.is_dir()]
    readings = (read(passage) for folder in folders for passage in folder)
    prose = [reading for reading in readings if reading.title and len(reading.claims) > 5]
    for folder in folders:
        yield from (Example(pair, "neither", PROSE_WEIGHT) for pair in candidates(folder))
    for file in filter(Path.is_file, inputs):
        yield from labelled_examples(file, hold_back)
        if prose and "model-labelled" in file.name:
            yield from planted_examples(file, hold_back, prose)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--hold-back", action="store_true", help="leave every second pair out")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the model's answers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        answers = (options.cache or Path(scratch)) / "conflicts-nli.sqlite"
        with closing(Inferences(answers)) as infer:
            scorers = fit_scorers(list(gather(options.inputs, options.hold_back)), infer)
    weights = msgspec.json.format(msgspec.json.encode(scorers)) + b"\n"
    Path(detect.__file__).with_name("weights.json").write_bytes(weights)


if __name__ == "__main__":
    main()
