"""Two notes side by side: how alike they are, and which of their claims to compare."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from curator.review.detect.alignment import Alignment, align
from curator.review.detect.keys import claim_keys, scope_key
from curator.review.detect.reading import Claim, Reading
from curator.review.detect.terms import terms_of

_MOST_MATCHES = 4
_MOST_CLAIMS_A_TERM = 20
_UNSEEN_NOTES = 200  # in a vault much smaller than this, all terms weigh about the same


class Match(NamedTuple):
    """A claim from each note."""

    first: Claim
    second: Claim

    @property
    def alignment(self) -> Alignment:
        return align(self.first.text, self.second.text)


class Pair:
    def __init__(self, first: Reading, second: Reading, count: Callable[[int], int]) -> None:
        self.first, self.second = self.notes = first, second
        self.terms = first.terms, second.terms
        self.shared = self.terms[0] & self.terms[1]
        self._count = count
        self._offset = scope_key(first.scope)

    def weight(self, terms: Iterable[int]) -> float:
        """How much some terms say: up to 1 each, and less the more notes have them."""
        total = self._count(self._offset) + _UNSEEN_NOTES
        counts = (max(2, self._count(self._offset + term)) for term in terms)
        return math.fsum(math.log(total / count) for count in counts) / math.log(total / 2)

    @property
    def overlap(self) -> float:
        """The share of the two notes' terms that they have in common; needs no statistics."""
        return 2 * len(self.shared) / max(1, len(self.terms[0]) + len(self.terms[1]))

    @cached_property
    def coverage(self) -> list[float]:
        """For each note, the share of its weight that the other has too; the lesser first."""
        shared = self.weight(self.shared)
        return sorted(shared / (self.weight(terms) or 1) for terms in self.terms)

    @cached_property
    def titles(self) -> Alignment | None:
        if self.first.title and self.second.title:
            return align(self.first.title, self.second.title)
        return None

    @property
    def applies_elsewhere(self) -> bool:
        """Whether each note is confined to something that the other is not."""
        if not (self.first.applies_to and self.second.applies_to):
            return False
        first, second = (
            [set(terms_of(part)) | set(filter(str.isdigit, part.split())) for part in scopes]
            for scopes in (note.applies_to.split(",")[:_MOST_CLAIMS_A_TERM] for note in self.notes)
        )
        return not any(one <= other or other <= one for one in first for other in second)

    def anchor(self, match: Match) -> tuple[int, int]:
        """The rarest key that two claims share: how many notes have it, and the key."""
        keys = set(claim_keys(match.first)).intersection(claim_keys(match.second)) or {0}
        return min((self._count(self._offset + key), self._offset + key) for key in keys)

    @cached_property
    def matches(self) -> list[Match]:
        """The claims that are most alike without being the same, best first."""
        first = self._comparable(self.first, self.second)
        second = self._comparable(self.second, self.first) if first else []
        holders: defaultdict[int, list[int]] = defaultdict(list)
        for at, (_, common) in enumerate(second):
            for term in common:
                holders[term].append(at)
        ranked = []
        for position, (claim, common) in enumerate(first):
            hits = [at for term in common for at in holders[term][:_MOST_CLAIMS_A_TERM]]
            for at, count in Counter(hits).items():
                if likeness := _likeness(count, claim, second[at][0]):
                    ranked.append((-likeness, position, at))
        return [Match(first[i][0], second[j][0]) for _, i, j in sorted(ranked)[:_MOST_MATCHES]]

    @cached_property
    def closest(self) -> Match:
        """The claims to show when the notes are compared as wholes."""
        if self.matches:
            return self.matches[0]
        return Match(*(max(note.claims, key=self._shared_weight) for note in self.notes))

    def _shared_weight(self, claim: Claim) -> float:
        return self.weight(self.shared.intersection(claim.terms))

    def _comparable(self, note: Reading, other: Reading) -> list[tuple[Claim, set[int]]]:
        # A claim that both notes make is agreed, whatever else either of them says.
        agreed = {claim.text for claim in other.claims}
        return [
            (claim, common)
            for claim in note.claims
            if 5 * len(common := self.shared.intersection(claim.terms)) >= len(claim.terms)
            and claim.text not in agreed
        ]


def _likeness(shared: int, first: Claim, second: Claim) -> float:
    """Above zero if two claims with this many terms in common are worth a close reading."""
    if shared == 1 and len(first.terms) + len(second.terms) > 5:
        return 0
    shorter, longer = sorted((len(set(first.terms)), len(set(second.terms))))
    if shared < 0.4 * shorter or shared < 0.15 * longer:
        return 0
    return shared / (shorter + longer + 2)
