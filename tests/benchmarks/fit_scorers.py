"""Fit the conflict detector's two scorers, and rewrite their files in `detect/weights/`.

python -m tests.benchmarks.fit_scorers PAIRS.jsonl... FOLDER...
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from curator.review.detect.hearing import Hearing
from curator.review.detect.scorer import weights_file
from tests.benchmarks.examples import gather

NETWORKS = 6  # fitted apart and averaged, which steadies them
UNITS = 16  # hidden, in each
STEPS = 3000
BATCH = 128
DROPOUT = 0.15
DECAY = 1e-3


def table_of(bags):
    """Bags of features as one array, and where that holds nothing because a bag is smaller."""
    names = sorted({name for bag in bags for features in bag for name in features})
    table = np.full((len(bags), max(map(len, bags)), len(names)), np.nan, np.float32)
    for row, bag in enumerate(bags):
        table[row, : len(bag)] = [[features.get(name, 0) for name in names] for features in bag]
    return names, torch.from_numpy(table), torch.from_numpy(np.isnan(table[..., 0]))


def fit(rows):
    """A label is for two notes, not for two claims: in a bag, the highest score counts."""
    bags, targets, weights = zip(*rows, strict=True)
    names, table, is_empty = table_of(bags)
    targets, weights = torch.tensor(targets).float(), torch.tensor(weights).float()
    mean, spread = table[~is_empty].mean(0), table[~is_empty].std(0) / 2 + 0.25
    table = ((table - mean) / spread).nan_to_num()

    torch.manual_seed(0)
    inputs = torch.randn(NETWORKS, len(names), 1 + UNITS) * 0.05  # unit 0 is the linear score
    outputs = torch.randn(NETWORKS, 1, UNITS) * 0.1
    biases = torch.zeros(NETWORKS, 1, 1 + UNITS)
    decayed = {"params": [inputs.requires_grad_(), outputs.requires_grad_()], "weight_decay": DECAY}
    optimizer = torch.optim.Adam([decayed, {"params": [biases.requires_grad_()]}], 0.005)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for drawn in weights.multinomial(STEPS * NETWORKS * BATCH, True).view(STEPS, NETWORKS, BATCH):
        kept = functional.dropout(torch.ones(NETWORKS, BATCH, 1, len(names)), DROPOUT)
        units = (table[drawn] * kept).flatten(1, 2) @ inputs + biases
        odds = units[..., 0] + (units[..., 1:].relu() * outputs).sum(-1)
        best = odds.view(NETWORKS, BATCH, -1).masked_fill(is_empty[drawn], -torch.inf).amax(-1)
        (NETWORKS * functional.binary_cross_entropy_with_logits(best, targets[drawn])).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()

    inputs, biases = (
        as_one_network(inputs.detach()) / spread[:, None],
        as_one_network(biases.detach()),
    )
    return {
        "names": names,
        "inputs": inputs.numpy(),
        "biases": (biases[0] - mean @ inputs).numpy(),
        "outputs": (outputs.detach().flatten() / NETWORKS).numpy(),
    }


def as_one_network(weights):
    """The mean of the linear scores, and then all hidden units side by side."""
    return torch.cat([weights[..., :1].mean(0), *weights[..., 1:]], -1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    rows = {"contradiction": [], "duplicate": []}
    for pair, label, weight, _ in gather(parser.parse_args().inputs):
        hearing = Hearing(pair)
        if suspects := [suspect.features for suspect in hearing.suspects]:
            rows["contradiction"].append((suspects, label == "conflict", weight))
        if hearing.allows_merging:
            harm = 2 if label == "conflict" else 1  # merging these would lose a fact
            rows["duplicate"].append(([hearing.signals], label == "duplicate", weight * harm))
    for question, examples in rows.items():
        np.savez_compressed(weights_file(question), **fit(examples))


if __name__ == "__main__":
    main()
