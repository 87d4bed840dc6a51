"""Cross-validate the conflict detector: judge each pair with weights fitted without it.

python -m tests.benchmarks.validate_conflicts [--nli] INPUTS... [--unfitted PAIRS.jsonl...]

The inputs are those of `fit_conflicts`. The files after `--unfitted` are only scored.
"""

import argparse
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from zlib import crc32

from curator.review.detect.inference import Inferences
from curator.review.detect.judge import Judge
from tests.benchmarks.conflicts import print_scores, read_pairs
from tests.benchmarks.fit_conflicts import candidates, fit_scorers, gather, paths_of

FOLDS = 5


def fold_of(pair):
    return crc32(str(paths_of(pair)).encode()) % FOLDS


def validate(inputs, unfitted, infer):
    examples = list(gather(inputs, hold_back=False))
    judges = [
        Judge(fit_scorers([each for each in examples if fold_of(each.pair) != fold], infer), infer)
        for fold in range(FOLDS)
    ]
    for file in filter(Path.is_file, inputs + unfitted):
        passages, labels = read_pairs(file)
        verdicts = (judges[fold_of(pair)](pair) for pair in candidates(passages))
        print_scores(file, labels, [verdict.finding for verdict in verdicts if verdict])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--unfitted", nargs="+", type=Path, default=[])
    parser.add_argument("--nli", action="store_true", help="use the model")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the model's answers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        answers = (options.cache or Path(scratch)) / "conflicts-nli.sqlite"
        infer = stack.enter_context(closing(Inferences(answers))) if options.nli else None
        validate(options.inputs, options.unfitted, infer)


if __name__ == "__main__":
    main()
