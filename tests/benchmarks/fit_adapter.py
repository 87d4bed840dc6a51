"""Fine-tune the optional model on pairs of notes, and rewrite the detector's `adapter.safetensors`.

python -m tests.benchmarks.fit_adapter PAIRS.jsonl... FOLDER...

The adapter is a low-rank change to each linear layer (LoRA). Needs torch and transformers.
"""

import argparse
import random
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from curator.review.detect.excerpts import excerpts
from curator.review.detect.inference import ADAPTER, MODEL, MOST_TOKENS
from tests.benchmarks.examples import gather

RANK = 8
EPOCHS = 3
BATCH = 16
RATE = 1e-3
LABELS = {"conflict": "contradiction", "duplicate": "entailment", "neither": "neutral"}


def chance_of(example):
    """How likely an epoch is to hold it. Most pairs that merely met are too easy to teach much."""
    if example.origin in ("unlisted", "prose"):
        closeness = min(1, (example.pair.coverage[1] / 0.45) ** 3)
        return example.weight * closeness * (0.15 if example.origin == "prose" else 0.6)
    return {"alone": 0, "planted": 0.3, "listed": 1}[example.origin] * example.weight


def adapt(model):
    """Freeze the model, and give each linear layer a trainable detour."""
    model.requires_grad_(False)
    factors = {}
    for name, layer in model.named_modules():
        if isinstance(layer, torch.nn.Linear):
            down = torch.randn(RANK, layer.in_features) / layer.in_features**0.5
            up = torch.zeros(layer.out_features, RANK)
            factors[f"{name}.down"], factors[f"{name}.up"] = down, up
            layer.register_forward_hook(
                lambda _, given, result, down=down, up=up: result + given[0] @ down.T @ up.T
            )
    return {name: factor.requires_grad_() for name, factor in factors.items()}


def epoch(rows, chance):
    """Batches of texts of like length, each pair in either order."""
    drawn = [(chance.sample(texts, 2), label) for texts, label, p in rows if chance.random() < p]
    drawn.sort(key=lambda row: sum(map(len, row[0])) * chance.uniform(0.9, 1.1))
    batches = [drawn[start : start + BATCH] for start in range(0, len(drawn), BATCH)]
    return chance.sample(batches, len(batches))


def fit(examples):
    torch.manual_seed(0)
    chance = random.Random(0)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
    factors = adapt(model)
    rows = [
        (excerpts(each.pair), model.config.label2id[LABELS[each.label]], chance_of(each))
        for each in examples
    ]
    batches = [batch for _ in range(EPOCHS) for batch in epoch(rows, chance)]
    optimizer = torch.optim.AdamW(factors.values(), RATE, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, RATE, len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    recent = 0
    for step, batch in enumerate(batches):
        texts, labels = zip(*batch, strict=True)
        given = tokenizer(
            list(map(tuple, texts)),
            padding=True,
            truncation=True,
            max_length=MOST_TOKENS,
            return_tensors="pt",
        )
        with torch.autocast("cpu", torch.bfloat16):
            odds = model(**given).logits.float()
        loss = torch.nn.functional.cross_entropy(odds, torch.tensor(labels), label_smoothing=0.02)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(factors.values(), 1)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        recent += (loss.item() - recent) / min(step + 1, 50)
        if step % 25 == 0:
            print(f"{step} of {len(batches)}: loss {recent:.3f}", flush=True)
    return {name.removeprefix("deberta."): f.detach().half() for name, f in factors.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    adapter = fit(gather(parser.parse_args().inputs))
    save_file(adapter, ADAPTER)


if __name__ == "__main__":
    main()
