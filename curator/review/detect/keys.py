"""The keys under which a note is indexed. They depend on that note alone.

A claim has a key for each term, for each pair of neighbouring terms, and for all its terms
together. The larger a vault, the more it is the last two kinds that stay rare enough to help.
"""

from operator import add

from curator.review.detect.reading import Reading
from curator.review.detect.terms import term_id


def scope_key(scope: str) -> int:
    """The key that every note of a scope has. Added to the others, it keeps scopes apart."""
    return term_id(scope) << 12


def claim_keys(terms: list[int]) -> list[int]:
    return [*terms, *map(add, terms, terms[1:]), sum(set(terms))]


def keys_of(reading: Reading) -> list[int]:
    keys = {0}
    for claim in reading.claims:
        keys.update(claim_keys(claim.terms))
    offset = scope_key(reading.scope)
    return [key + offset for key in keys]
