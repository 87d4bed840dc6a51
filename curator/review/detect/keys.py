"""The keys under which a note is indexed. They depend on that note alone.

A claim has a key for each term, for each pair of neighbouring terms, and for all its terms
together. The larger a vault, the more it is the last two kinds that stay rare enough to help.
"""

from collections.abc import Collection, Iterable
from operator import add

import numpy as np
from numpy.typing import NDArray

from curator.review.detect.terms import term_id

Numbers = NDArray[np.int64]
EVERY_NOTE = 0  # the key that counts the notes of a scope
TEMPLATE = 8  # wording that more notes than this share is a form they filled in
SLOT_BITS = 34
_WHOLE_CLAIM = 1 << 48  # marks the key of a claim that is long enough to be telling
_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


def claim_keys(terms: list[int]) -> list[int]:
    whole = sum(distinct := set(terms)) + _WHOLE_CLAIM * (len(distinct) > 2)
    return [*terms, *map(add, terms, terms[1:]), whole]


def keys_of(claims: Iterable[list[int]]) -> list[int]:
    return list({EVERY_NOTE}.union(*map(claim_keys, claims)))


def slots_of(keys: Collection[int], scope: str) -> Numbers:
    """Where the index keeps these keys: spread evenly, and apart from those of other scopes."""
    numbers = np.fromiter(keys, np.uint64, len(keys))
    scattered = (numbers + (term_id(scope) << 12)) * _SCATTER >> 65 - SLOT_BITS
    return (scattered << 1 | (numbers >= _WHOLE_CLAIM)).view(np.int64)


def is_whole_claim(slots: Numbers) -> NDArray[np.bool]:
    return np.asarray(slots & 1, bool)
