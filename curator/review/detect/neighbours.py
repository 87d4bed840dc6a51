"""Choose the few notes that each note is compared with."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from curator.review.detect.keys import Numbers, is_whole_claim
from curator.review.detect.postings import NOTE_BITS, NOTE_MASK, Shares, run_starts

NEIGHBOURS = 4
_RARE, _RARE_VOTES = 4, 3  # a key in more notes than that has one vote
_LEAST_VOTES = 2
_KEYS_A_VOTE = 10  # larger notes share more keys by chance
_ENOUGH_VOTES = 12  # for notes of any size; a rare whole claim has as many

Sizes = Callable[[Numbers], NDArray[np.float64]]


def nearest(shares: Shares, sizes: Sizes) -> list[tuple[int, int]]:
    """Pair each note with those that share most uncommon keys with it, for their size."""
    worth = np.where(is_whole_claim(shares.slots), _ENOUGH_VOTES, _RARE_VOTES)
    pairs = shares.notes << NOTE_BITS | shares.others
    ballots = np.sort(pairs.repeat(np.where(shares.counts <= _RARE, worth, 1)))
    starts = run_starts(ballots)
    votes = np.diff(starts, append=len(ballots))
    pairs, votes = ballots[starts][votes >= _LEAST_VOTES], votes[votes >= _LEAST_VOTES]
    notes, others = pairs >> NOTE_BITS, pairs & NOTE_MASK
    other_sizes = sizes(others)
    by_chance = np.minimum(np.minimum(sizes(notes), other_sizes) // _KEYS_A_VOTE, _ENOUGH_VOTES)
    (kept,) = np.nonzero(votes >= by_chance)
    ranked = kept[np.lexsort((-votes[kept] / other_sizes[kept] ** 0.25, notes[kept]))]
    places = np.arange(len(ranked)) - notes[ranked].searchsorted(notes[ranked])
    chosen = ranked[places < NEIGHBOURS]
    return list(zip(notes[chosen].tolist(), others[chosen].tolist(), strict=True))
