"""Seeded vaults for the benchmark."""

import json
import random
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

NOW = datetime(2027, 1, 2, 13, tzinfo=UTC)
SHAPES = ("bank", "long", "bare", "lookalikes")
_SYLLABLES = [c + v for c in "bdfghklmnprstvz" for v in "aeiou"]
_SENTENCES = (
    "The {} {} waits {n} seconds before it retries the {}.",
    "When the {} is full, {} {} must be moved to the {} first.",
    "We saw {} fail on {} after the {} was upgraded to version {n}.",
    "Use `{}` rather than {} for any {} that touches {}.",
    "A {} with more than {n} {} entries slows the **{}** down.",
    "Nobody should restart {} while {} and {} are still {}.",
    "It depends on {}, which the {} team owns together with {}.",
    "Check the {} log for {} if {} does not answer.",
)
_RELATIONS = ("related-to", "related-to", "uses", "caused-by", "observed-after", "depends-on")


class Prose:
    """Invented words with the frequencies of real ones: a few common, most rare."""

    def __init__(self, rng, size=40_000):
        self.rng = rng
        made = ("".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))) for _ in range(size))
        self.words = list(dict.fromkeys(made))
        self._weights = list(accumulate(1 / (rank + 10) for rank in range(len(self.words))))

    def some(self, count):
        return self.rng.choices(self.words, cum_weights=self._weights, k=count)

    def sentence(self):
        return self.rng.choice(_SENTENCES).format(*self.some(4), n=self.rng.randint(2, 900))

    def paragraph(self, sentences):
        return " ".join(self.sentence() for _ in range(sentences))


def write_vault(root, count, shape="bank", seed=1):
    """`bank`: 1 KB notes with three links, some hubs, and 5% in queues.

    `long` has 20 KB bodies. `bare` has no frontmatter, and lies twelve folders deep.
    In `lookalikes` the bodies are the labelled pairs, so each note has another to be read against.
    """
    rng = random.Random(seed)
    prose = Prose(rng)
    (root / "memory/knowledge/observations").mkdir(parents=True)
    written = _labelled_texts(count) if shape == "lookalikes" else [None] * count
    for number, body in enumerate(written):
        path, text = _note(prose, number, count, shape, body)
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    return prose


def _labelled_texts(count):
    files = sorted(Path(__file__).with_name("data").glob("*/*.jsonl"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    texts = [row[side] for row in map(json.loads, lines) for side in "ab"]
    if count > len(texts):
        raise SystemExit(f"there are only {len(texts):,} labelled texts")
    return texts[:count]


def _note(prose, number, count, shape, written):
    rng = prose.rng
    hub = rng.randrange(20) if rng.random() < 0.3 else rng.randrange(count)
    targets = [f"k-{target}" for target in (hub, rng.randrange(count), rng.randrange(count))]
    queue = (
        ("inbox", "inbox", "proposal", "conflict", "stale")[number % 100 - 50]
        if 50 <= number % 100 < 55
        else ""
    )
    parts = [f"# {' '.join(prose.some(5)).capitalize()}"]
    for _ in range(30 if shape == "long" else 1):
        parts += [prose.paragraph(6), "\n".join(f"- {prose.sentence()}" for _ in range(3))]
    body = written or "\n\n".join([*parts, f"See also [[{targets[0]}]].\n"])
    if shape == "bare":
        deep = "/".join(f"level{number >> shift & 1}" for shift in range(12))
        return (
            f"{'inbox' if queue else deep}/k-{number}.md",
            f"{body}[[{targets[1]}]] [[{targets[2]}]]\n",
        )
    relations = [
        "contradicts" if queue == "conflict" else rng.choice(_RELATIONS),
        rng.choice(_RELATIONS[:-1]),
    ]
    written = f"{NOW - timedelta(days=rng.randrange(300), seconds=rng.randrange(86400)):%FT%TZ}"
    head = [
        f"id: k-{number}",
        "type: observation",
        *["status: proposed"] * (queue == "proposal"),
        f"domain: [{rng.choice(prose.words[:12])}]",
        f"entities: [{', '.join(prose.some(2))}]",
        f"tags: [{rng.choice(prose.words[100:300])}{', stale' * (queue == 'stale')}]",
        f"confidence: {rng.uniform(0.35, 0.95):.2f}",
        f"source:\n  origin: extracted\n  agentId: agent-{rng.randrange(8)}",
        f"  trajectories: [t-{rng.randrange(count // 3 + 1)}]",
        "links:",
        *(
            f"  - target: {t}\n    relation: {r}"
            for t, r in zip(targets[1:], relations, strict=True)
        ),
        f"created: {written}\nupdated: {written}",
    ]
    folder = "inbox" if queue == "inbox" else "memory/knowledge/observations"
    return f"{folder}/k-{number}.md", "\n".join(["---", *head, "---", "", body])
