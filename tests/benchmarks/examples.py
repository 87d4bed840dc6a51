"""Labelled pairs as the detector meets them, for fitting its scorers and its adapter."""

import random
from pathlib import Path
from typing import NamedTuple

import msgspec

from curator.review.detect.index import Index
from curator.review.detect.packing import Docket, pack
from curator.review.detect.pairs import ALONE, Pair
from curator.review.detect.reading import read
from tests.benchmarks.conflicts import read_folder, read_pairs

PAIRS_A_FILE = 300  # a larger file is weighed down to this, so that its style does not take over
ONE_SIDED_WEIGHT = 0.3  # of a file with no conflicts, or its style alone would mean "no conflict"
PLANTED_A_FILE = 150


class Example(NamedTuple):
    pair: Pair
    label: str
    weight: float
    origin: str  # listed, unlisted, alone, planted or prose


def paths_of(pair):
    return pair.first.path, pair.second.path


def candidates(passages, also=()):
    """The pairs that the detector would judge in a vault of these notes, and `also` these."""
    index, packed = Index(Path(":memory:")), pack(list(passages))
    ids = dict(zip((note.path for note in packed), index.add(packed), strict=True))
    index.merge_keys()
    near = index.nearest(list(ids.values())) + [(ids[a], ids[b]) for a, b in also]
    docket = Docket(sorted({(min(p), max(p)) for p in near}), index.profiles(ids.values()))
    return [pair for pair in docket.pairs() if pair.is_comparable]


def labelled(file):
    passages, labels = read_pairs(file)
    weight = min(1, PAIRS_A_FILE / len(labels))
    if "conflict" not in labels.values():
        weight *= ONE_SIDED_WEIGHT
    for pair in candidates(passages, labels):
        label = labels.get(paths_of(pair))
        yield Example(pair, label or "neither", weight, "listed" if label else "unlisted")
        if label or pair.overlap > 0.3:  # a small vault has no statistics to lean on
            yield Example(Pair(*pair.notes, ALONE), label or "neither", weight / 4, "alone")


def planted(file, prose):
    """One-sentence pairs hidden in unrelated prose, or the fit would learn that long means safe."""
    passages, labels = read_pairs(file)
    if passages[0].body.startswith("#"):
        return
    chance = random.Random(0)
    labels = dict(chance.sample(sorted(labels.items()), min(len(labels), PLANTED_A_FILE)))

    def plant(passage):
        host = chance.choice(prose)
        length = chance.randint(2, chance.choice([12, 12, 150]))
        filler = [claim.text for claim in chance.choices(host.claims, k=length)]
        filler.insert(chance.randint(0, len(filler)), passage.body)
        return msgspec.structs.replace(passage, body="\n\n".join([f"# {host.title}", *filler]))

    for pair in candidates(map(plant, passages), labels):
        if label := labels.get(paths_of(pair)):
            yield Example(pair, "conflict" if label == "conflict" else "neither", 0.5, "planted")


def gather(inputs):
    """A folder stands for ordinary prose: no two of its notes are taken to conflict."""
    folders = [list(read_folder(path)) for path in inputs if path.is_dir()]
    readings = (read(passage) for folder in folders for passage in folder)
    prose = [reading for reading in readings if reading.title and len(reading.claims) > 5]
    for folder in folders:
        yield from (Example(pair, "neither", 1, "prose") for pair in candidates(folder))
    for file in filter(Path.is_file, inputs):
        yield from labelled(file)
        if prose and "model-labelled" in file.name:
            yield from planted(file, prose)
