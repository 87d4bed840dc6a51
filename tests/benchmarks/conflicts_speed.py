"""Time the conflict detector beside a loop that only loads the same notes.

python -m tests.benchmarks.conflicts_speed NOTES...
"""

import random
import resource
import sys
import tempfile
import time
from contextlib import closing
from itertools import accumulate
from pathlib import Path

import frontmatter

from curator.model.claims import Passage
from curator.review.detect import Detector

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
GLUE = ["the", "of", "is", "in", "a", "for", "to", "and", "with", "not", "after", "30", "on"]
FRONTMATTER = """---
id: k-{number}
type: observation
created: 2026-12-23T12:08:35Z
tags: [alpha, beta]
confidence: 0.6
links:
  - {{target: k-1, relation: supports}}
  - {{target: k-2, relation: supports}}
  - {{target: k-3, relation: supports}}
---
"""


def bodies(count):
    """Notes of about 1 KB, from 30,000 made-up words with the frequencies of real ones."""
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(30_000)]
    frequencies = list(accumulate(1 / (rank + 20) for rank in range(len(words))))

    def sentence():
        drawn = chance.choices(words, cum_weights=frequencies, k=chance.randint(5, 11))
        glued = (f"{w} {chance.choice(GLUE)}" if chance.random() < 0.6 else w for w in drawn)
        return " ".join(glued).capitalize()

    for _ in range(count):
        paragraphs = (" ".join(f"{sentence()}." for _ in range(3)) for _ in range(3))
        yield "\n\n".join([f"# {sentence()}", *paragraphs])


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(count, folder):
    texts = list(bodies(count))
    for number, body in enumerate(texts):
        (folder / f"{number}.md").write_text(FRONTMATTER.format(number=number) + body, "utf-8")

    def load():
        for file in folder.glob("*.md"):
            frontmatter.load(file)

    def update(passages):
        with closing(Detector(folder / "conflicts.sqlite")) as detector:
            detector.findings(detector.update(passages, [], lambda done, total: None))

    loop = seconds(load)
    scan = seconds(lambda: update(Passage(f"{n}.md", "", (), t) for n, t in enumerate(texts)))
    one = seconds(lambda: update([Passage("0.md", "", (), texts[0] + " It has changed.")]))
    print(
        f"{count} notes: loop {loop:.2f} s, scan {scan:.2f} s ({scan / loop:.1f}x),"
        f" one note {one * 1000:.0f} ms,"
        f" cache {(folder / 'conflicts.sqlite').stat().st_size >> 20} MB,"
        f" peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB"
    )


if __name__ == "__main__":
    for notes in map(int, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch:
            measure(notes, Path(scratch))
