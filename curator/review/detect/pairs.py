"""Two notes side by side: how alike they are, and which of their claims to compare."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import groupby, repeat
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from curator.review.detect.alignment import Alignment, align
from curator.review.detect.keys import EVERY_NOTE, claim_keys
from curator.review.detect.reading import Claim, Reading
from curator.review.detect.terms import stems_of, terms_of

_RELATED, _RELATED_IF_LONG = 0.16, 0.3  # long notes always share some common words
_YEAR = re.compile(r"\b(?:FY)?(20\d\d)\b")
_MOST_SCOPES = 20
_MOST_MATCHES = 4
_ALIKE_OUT_OF_CONTEXT = 0.2
_MOST_CLAIMS_A_TERM = 12  # in one note; a commoner term leads to no claim in particular
ALONE = {EVERY_NOTE: 2}  # the counts in a vault of just two notes
_UNSEEN_NOTES = 200  # in a vault much smaller than this, all terms weigh about the same


class Match(NamedTuple):
    """A claim from each note."""

    first: Claim
    second: Claim

    @property
    def alignment(self) -> Alignment:
        return align(self.first.text, self.second.text)

    @property
    def shared(self) -> set[int]:
        return set(self.first.terms).intersection(self.second.terms)


class Pair:
    def __init__(self, first: Reading, second: Reading, counts: Mapping[int, int]) -> None:
        """`counts` says how many notes have each key of the two; a lone key counts as two."""
        self.first, self.second = self.notes = first, second
        self.terms = first.terms, second.terms
        self.shared = self.terms[0] & self.terms[1]
        self.are_long = first.is_long and second.is_long
        self.are_single_claims = len(first.claims) == len(second.claims) == 1
        self._counts = counts

    def narrowed_to(self, match: Match) -> "Pair":
        """As if each note said nothing but its claim, in a vault of just these two."""
        first, second = (
            replace(note, title="", claims=[claim])
            for note, claim in zip(self.notes, match, strict=True)
        )
        return Pair(first, second, ALONE)

    def is_own(self, claim: Claim) -> bool:
        return claim.text not in self._agreed

    def weight(self, terms: Iterable[int]) -> float:
        """How much some terms say: up to 1 each, and less the more notes have them."""
        total = self._counts[EVERY_NOTE] + _UNSEEN_NOTES
        logs = list(map(math.log, map(self._counts.get, terms, repeat(2))))
        return (len(logs) * math.log(total) - math.fsum(logs)) / math.log(total / 2)

    @property
    def overlap(self) -> float:
        """The share of the two notes' terms that they have in common; needs no statistics."""
        return 2 * len(self.shared) / max(1, len(self.terms[0]) + len(self.terms[1]))

    @cached_property
    def _agreed(self) -> set[str]:
        first, second = ({claim.text for claim in note.claims} for note in self.notes)
        return first & second

    @cached_property
    def coverage(self) -> list[float]:
        """For each note, the share of its weight that the other has too; the lesser first."""
        shared = self.weight(self.shared)
        return sorted(shared / (self.weight(terms) or 1) for terms in self.terms)

    @cached_property
    def is_related(self) -> bool:
        """Whether they share enough to have one subject."""
        return self.coverage[1] >= (_RELATED_IF_LONG if self.are_long else _RELATED)

    @cached_property
    def own_overlap(self) -> float:
        """The overlap of what is left without the sentences that both have, which may be filler."""
        first, second = (
            {
                term
                for claim in note.claims
                if claim.text == note.title or self.is_own(claim)
                for term in claim.terms
            }
            for note in self.notes
        )
        if not (first and second):
            return self.overlap
        return 2 * len(first & second) / (len(first) + len(second))

    @cached_property
    def titles(self) -> Alignment | None:
        if self.first.title and self.second.title:
            return align(self.first.title, self.second.title)
        return None

    @property
    def is_comparable(self) -> bool:
        """Not if they are exact copies, or each is confined to a place or period of its own."""
        if not self.shared or self.first.digest == self.second.digest:
            return False
        return not (self._scopes_differ() or self._periods_differ())

    def _periods_differ(self) -> bool:
        first, second = (set(_YEAR.findall(note.title)) for note in self.notes)
        return bool(first and second) and first.isdisjoint(second) and self.has_topic_titles

    def _scopes_differ(self) -> bool:
        if not (self.first.applies_to and self.second.applies_to):
            return False
        first, second = (
            [set(terms_of(part)) | set(filter(str.isdigit, part.split())) for part in scopes]
            for scopes in (note.applies_to.split(",")[:_MOST_SCOPES] for note in self.notes)
        )
        return not any(one <= other or other <= one for one in first for other in second)

    @property
    def has_topic_titles(self) -> bool:
        return bool(self.titles and self.titles.first.is_topic and self.titles.second.is_topic)

    @cached_property
    def has_one_title(self) -> bool:
        """Whether one title says all that the other does."""
        first, second = map(set, self._title_terms)
        return bool(first and second) and (first <= second or second <= first)

    @cached_property
    def _title_terms(self) -> list[list[int]]:
        return [terms_of(note.title) for note in self.notes]

    @property
    def shares_only_filler(self) -> bool:
        """Whether their titles differ and little but common sentences makes them alike."""
        return bool(self._agreed) and not self.has_one_title and self.own_overlap < 0.6

    @property
    def one_links_to_the_other(self) -> bool:
        """Then they share the words of its name, and one builds on the other."""
        return any(
            f"[[{PurePosixPath(other.path).stem}" in claim.text
            for note, other in (self.notes, self.notes[::-1])
            for claim in note.claims
            if self.is_own(claim)
        )

    @property
    def code_differs(self) -> bool:
        return 0 != self.first.code != self.second.code != 0

    def anchor(self, match: Match) -> tuple[int, int]:
        """The rarest key that two claims, or else their notes, share: its count, and the key."""
        keys = _shared_keys(match.first.terms, match.second.terms) or set(self.shared)
        if self.has_one_title:  # "They are kept for 14 days" has its subject there
            keys |= _shared_keys(*self._title_terms)
        return min((self._counts.get(key, 2), key) for key in keys)

    @cached_property
    def matches(self) -> list[Match]:
        """The claims about one subject that are most alike without being the same, best first."""
        return [match for match in self._alike if not self._has_two_subjects(match)]

    @property
    def are_siblings(self) -> bool:
        """Whether they say like things, each about its own subject."""
        return len(self.matches) < len(self._alike)

    @cached_property
    def _alike(self) -> list[Match]:
        first = self._comparable(self.first)
        second = self._comparable(self.second) if first else []
        if not second:
            return []
        holders: defaultdict[int, list[int]] = defaultdict(list)
        for at, (_, common) in enumerate(second):
            for term in common:
                holders[term].append(at)
        telling = {term for term in holders if len(holders[term]) <= _MOST_CLAIMS_A_TERM}
        least = 0 if self.is_related else _ALIKE_OUT_OF_CONTEXT
        ranked = []
        for position, (claim, common) in enumerate(first):
            for at in {at for term in common & telling for at in holders[term]}:
                other, in_other = second[at]
                if (likeness := _likeness(len(common & in_other), claim, other)) > least:
                    ranked.append((-likeness, position, at))
        best = (Match(first[i][0], second[j][0]) for _, i, j in sorted(ranked)[:_MOST_MATCHES])
        return [match for match in best if not self._fills_a_form_twice(match)]

    def _fills_a_form_twice(self, match: Match) -> bool:
        """Whether two long notes put words of their own into two slots of one sentence frame.

        That is another subject, and common enough to be worth telling without an alignment.
        """
        first, second = match.first.terms, match.second.terms
        if len(first) != len(second) or not self.are_long:
            return False
        own = [self.shared.isdisjoint(slot) for slot in zip(first, second, strict=True)]
        return sum(own) > 2 or sum(is_own for is_own, _ in groupby(own)) > 1

    def _has_two_subjects(self, match: Match) -> bool:
        """Whether both claims take their subject from their titles, and those differ."""
        first, second = map(set, self._title_terms)
        leans_on_titles = all(claim.opens_with_pronoun for claim in match)
        if leans_on_titles and first - self.shared and second - self.shared:
            return True
        # The pages of a manual are titled with a name, or are long and titled with a topic.
        if all(note.title and " " not in note.title for note in self.notes):
            return self._repeats_own_name(match)
        return (
            self.are_long
            and not (first - second).isdisjoint(match.first.terms)
            and not (second - first).isdisjoint(match.second.terms)
            and self.has_topic_titles
            and match.first.text != self.first.title
        )

    @cached_property
    def closest(self) -> Match:
        """The claims to show when the notes are compared as wholes."""
        if self.matches:
            return self.matches[0]
        own = (list(filter(self.is_own, note.claims)) for note in self.notes)
        among = (claims or note.claims for claims, note in zip(own, self.notes, strict=True))
        return Match(*(max(claims, key=self.shared_weight) for claims in among))

    def _repeats_own_name(self, match: Match) -> bool:
        """Whether a word that sets one title apart also sets that note's claim apart."""
        titles = [stems_of(note.title) for note in self.notes]
        claims = [stems_of(claim.text) for claim in match]
        return any((titles[a] - titles[b]) & (claims[a] - claims[b]) for a, b in ((0, 1), (1, 0)))

    def shared_weight(self, claim: Claim) -> float:
        return self.weight(self.shared.intersection(claim.terms))

    def _comparable(self, note: Reading) -> list[tuple[Claim, set[int]]]:
        # A claim that both notes make is agreed, whatever else either of them says.
        least = 0.2 if self.is_related else 0.5
        return [
            (claim, common)
            for claim in note.claims
            if len(common := self.shared.intersection(claim.terms)) >= least * len(claim.terms)
            and self.is_own(claim)
        ]


def _shared_keys(first: list[int], second: list[int]) -> set[int]:
    return set(claim_keys(first)).intersection(claim_keys(second))


def _likeness(shared: int, first: Claim, second: Claim) -> float:
    """Above zero if two claims with this many terms in common are worth a close reading."""
    if shared == 1 and len(first.terms) + len(second.terms) > 5:
        return 0
    shorter, longer = sorted((len(set(first.terms)), len(set(second.terms))))
    if shared < 0.4 * shorter or shared < 0.15 * longer:
        return 0
    return shared / (shorter + longer + 2)
