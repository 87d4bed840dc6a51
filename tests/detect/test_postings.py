import random
import sqlite3
from collections import Counter

import numpy as np
import pytest

from curator.review.detect.keys import slots_of
from curator.review.detect.postings import COMMON, NOTHING, Postings, entries_of


@pytest.fixture
def postings():
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE postings (bucket INTEGER PRIMARY KEY, entries BLOB)")
    yield Postings(db)
    db.close()


def entries(notes):
    listed = [entries_of(slots_of(keys, ""), note) for note, keys in notes.items()]
    return np.concatenate([NOTHING, *listed])


@pytest.mark.parametrize("seed", range(5))
def test_any_history_of_changes_agrees_with_plain_counting(postings, seed):
    chance, notes, crowded = random.Random(seed), {}, set()
    for _ in range(12):
        dropped = {n: notes.pop(n) for n in chance.sample(sorted(notes), len(notes) // 3)}
        crowded &= set().union(*notes.values())
        free = sorted(set(range(1, 200)) - notes.keys())  # ids are used again
        added = {
            note: {int(chance.paretovariate(0.4)) % 10**9 for _ in range(9)}
            for note in free[: chance.randint(1, 40)]
        }
        notes |= added
        postings.change(entries(added), entries(dropped))

        counts = Counter(key for keys in notes.values() for key in keys)
        crowded |= {key for key in counts if counts[key] > COMMON}
        assert postings.counts(slots_of(counts, "")).tolist() == list(counts.values())
        shares = postings.sharing(entries(added))
        assert sorted(zip(shares.notes, shares.others, shares.counts, strict=True)) == sorted(
            (note, other, counts[key])
            for note in added
            for other in notes.keys() - {note}
            for key in notes[note] & notes[other] - crowded
        )
    assert crowded


def test_a_key_that_has_gone_missing_is_damage(postings):
    postings.change(entries({1: {5}}), NOTHING)
    with pytest.raises(sqlite3.DatabaseError, match="damaged"):
        postings.counts(slots_of([6], ""))
    with pytest.raises(sqlite3.DatabaseError, match="damaged"):
        postings.change(NOTHING, entries({1: {6}}))
