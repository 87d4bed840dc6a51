"""Line two sentences up and name what differs between them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Literal

from rapidfuzz.distance import LCSseq

from curator.review.detect import lexicon
from curator.review.detect.tokens import Sentence, Token, parse

ChangeKind = Literal["value", "opposite", "negation", "order", "name", "word"]
_EDGE = ""  # stands for the start or the end of a sentence
_LONGEST_QUOTE = 40
_ASIDE = re.compile(r" \([^()]*\)")


@dataclass(frozen=True, slots=True)
class Run:
    """Neighbouring tokens of one sentence, and the shared terms on either side of them."""

    tokens: tuple[Token, ...]
    left: str
    right: str
    modifies_right: bool  # as "cold" does in "cold start"

    @property
    def has_name(self) -> bool:
        return any(token.is_name for token in self.tokens)

    @property
    def is_qualifier(self) -> bool:
        return self.tokens[0].is_qualifier

    @property
    def in_subject(self) -> bool:
        return not self.tokens[0].after_verb


@dataclass(frozen=True, slots=True)
class Change:
    """What one sentence has in the place where the other has something else."""

    kind: ChangeKind
    first: Run
    second: Run

    @property
    def runs(self) -> tuple[Run, Run]:
        return self.first, self.second

    @property
    def anchors(self) -> int:
        """On how many sides both runs have the same neighbour."""
        return (self.first.left == self.second.left) + (self.first.right == self.second.right)

    @property
    def swaps_modifier(self) -> bool:
        same_head = self.first.right == self.second.right
        return same_head and self.first.modifies_right and self.second.modifies_right

    @property
    def swaps_qualifier(self) -> bool:
        return self.first.is_qualifier and self.second.is_qualifier

    @property
    def swaps_subject(self) -> bool:
        return self.first.in_subject and self.second.in_subject


@dataclass(frozen=True, slots=True)
class Alignment:
    first: Sentence
    second: Sentence
    shared: frozenset[str]
    unmatched: tuple[tuple[Token, ...], tuple[Token, ...]]
    changes: tuple[Change, ...]  # the likeliest point of disagreement comes first
    in_order: float  # the share of the shared terms that keep their order

    @property
    def reason(self) -> str:
        if not self.changes:
            return "the statements differ"
        change = self.changes[0]
        if change.kind == "order":
            return "the order is reversed"
        return f"{_quote(self.first, change.first)} → {_quote(self.second, change.second)}"


def _quote(sentence: Sentence, run: Run) -> str:
    head = run.tokens[0]
    text = sentence.quote(head, run.tokens[-1])
    if head.negation and not text.lower().startswith(head.negation):
        before = sentence.text[: sentence.text.rfind(" ", 0, head.start) + 1]
        denials = list(re.finditer(rf"\b{head.negation}\b", before, re.IGNORECASE))
        text = (before[denials[-1].start() :] if denials else f"{head.negation} ") + text
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


class _Side:
    """One sentence, with each token given the term by which it meets the other sentence."""

    def __init__(self, sentence: Sentence, other: Sentence, *, adopts_terms: bool) -> None:
        self.sentence = sentence
        self.tokens = sentence.tokens
        own, theirs = ({token.term for token in each.tokens} for each in (sentence, other))
        spare = sorted(theirs - own)
        self.terms: list[str] = []
        self.opposites: list[bool] = []
        self.matched: list[bool] = []
        for token in self.tokens:
            term, is_opposite = token.term, token.is_opposite
            if token.value:
                matched = any(t.value and token.value.agrees_with(t.value) for t in other.tokens)
            elif not (matched := term in theirs):
                if root := next((root for root in spare if _negates(term, root)), None):
                    term, is_opposite, matched = root, not is_opposite, True
                elif kin := next((kin for kin in spare if are_kin(term, kin)), None):
                    term, matched = kin if adopts_terms else term, True
                else:
                    matched = any(_negates(negated, term) for negated in spare)
            self.terms.append(term)
            self.opposites.append(is_opposite)
            self.matched.append(matched)

    def run(self, start: int, stop: int) -> Run:
        anchors = [
            (at, term)
            for at, term in enumerate(self.terms)
            if self.matched[at] or self.tokens[at].value
        ]
        left = next((term for at, term in reversed(anchors) if at < start), _EDGE)
        right = next((term for at, term in anchors if at >= stop), _EDGE)
        following = self.tokens[stop] if stop < len(self.tokens) else None
        modifies = following is not None and not following.lead and not following.value
        return Run(self.tokens[start:stop], left, right, modifies)

    def unmatched_runs(self, *, of_values: bool) -> list[Run]:
        def is_wanted(at: int) -> bool:
            return not self.matched[at] and bool(self.tokens[at].value) == of_values

        spans: list[list[int]] = []
        for at in filter(is_wanted, range(len(self.tokens))):
            # Two values with a word between them are two facts; the parts of a date are one.
            is_apart = of_values and any(map(str.isalpha, self.tokens[at].lead))
            if spans and spans[-1][1] == at and not is_apart:
                spans[-1][1] += 1
            else:
                spans.append([at, at + 1])
        return [self.run(*span) for span in spans]

    def run_of(self, term: str) -> Run:
        at = self.terms.index(term)
        return self.run(at, at + 1)

    def shared_terms(self) -> list[str]:
        return [term for term, matched in zip(self.terms, self.matched, strict=True) if matched]

    def first_denied(self, shared: frozenset[str]) -> str | None:
        """The first shared term that the sentence denies, and does not also affirm."""
        pairs = zip(self.terms, self.tokens, strict=True)
        denied = shared - {term for term, token in pairs if not token.negation}
        return next((term for term in self.terms if term in denied), None)

    def denies_any(self, shared: frozenset[str]) -> bool:
        pairs = zip(self.terms, self.tokens, strict=True)
        return any(token.negation and term in shared for term, token in pairs)

    def opposite_terms(self) -> set[str]:
        return {term for term, opposite in zip(self.terms, self.opposites, strict=True) if opposite}


def _negates(term: str, root: str) -> bool:
    return len(root) > 3 and term.endswith(root) and term[: -len(root)] in lexicon.NEGATING_PREFIXES


def are_kin(one: str, other: str) -> bool:
    """Forms that the stemmer leaves apart, such as "config" and "configur"."""
    short, long = sorted((one, other), key=len)
    return len(short) > 3 and long.startswith(short) and long[len(short) :].isalpha()


@lru_cache(maxsize=1024)
def align(first_text: str, second_text: str) -> Alignment:
    first = parse(_without_asides(first_text, second_text))
    second = parse(_without_asides(second_text, first_text))
    sides = _Side(first, second, adopts_terms=False), _Side(second, first, adopts_terms=True)
    orders = [side.shared_terms() for side in sides]
    shared = frozenset(orders[0]) & frozenset(orders[1])
    changes = [
        *_value_changes(*sides),
        *_polarity_changes(*sides, shared),
        *_order_changes(*sides, shared),
        *_word_changes(*sides),
    ] or _loose_change(*sides)
    unmatched = [
        tuple(
            token for token, matched in zip(side.tokens, side.matched, strict=True) if not matched
        )
        for side in sides
    ]
    in_order = LCSseq.similarity(*orders) / max(1, min(map(len, orders)))
    return Alignment(first, second, shared, (unmatched[0], unmatched[1]), tuple(changes), in_order)


def _without_asides(text: str, other: str) -> str:
    """Drop what is in brackets, if the other sentence has nothing of the kind."""
    if "(" not in text or "(" in other:
        return text
    terms = {token.term for token in parse(other).tokens}

    def kept(aside: re.Match[str]) -> str:
        return aside[0] if any(token.term in terms for token in parse(aside[0]).tokens) else ""

    return _ASIDE.sub(kept, text)


def _paired_off(changes: Iterable[Change]) -> list[Change]:
    """The best-anchored changes that use no run twice, with the last in the sentence first."""
    chosen: list[Change] = []
    for change in sorted(changes, key=lambda change: -change.anchors):
        if not any(change.first is c.first or change.second is c.second for c in chosen):
            chosen.append(change)
    return sorted(chosen, key=lambda change: -sum(run.tokens[0].start for run in change.runs))


def _value_changes(first: _Side, second: _Side) -> list[Change]:
    runs = product(first.unmatched_runs(of_values=True), second.unmatched_runs(of_values=True))
    return _paired_off(
        Change("value", one, other)
        for one, other in runs
        if {token.term for token in one.tokens} & {token.term for token in other.tokens}
    )


def _word_changes(first: _Side, second: _Side) -> list[Change]:
    runs = list(product(*(side.unmatched_runs(of_values=False) for side in (first, second))))
    changes = (
        Change("name" if one.has_name and other.has_name else "word", one, other)
        for one, other in runs
    )
    paired = _paired_off(change for change in changes if change.anchors or change.kind == "name")
    return sorted(paired, key=lambda change: change.kind != "name")


def _loose_change(first: _Side, second: _Side) -> list[Change]:
    """Where nothing lines up, the last thing that each sentence says and the other does not."""
    one, other = (
        side.unmatched_runs(of_values=False) or side.unmatched_runs(of_values=True)
        for side in (first, second)
    )
    if not (one and other):
        return []
    return [
        Change("name" if one[-1].has_name and other[-1].has_name else "word", one[-1], other[-1])
    ]


def _polarity_changes(first: _Side, second: _Side, shared: frozenset[str]) -> list[Change]:
    opposed = sorted((first.opposite_terms() ^ second.opposite_terms()) & shared)
    denying = [side for side in (first, second) if side.denies_any(shared)]
    changes = [Change("opposite", first.run_of(term), second.run_of(term)) for term in opposed]
    if len(denying) == 1 and (denied := denying[0].first_denied(shared)):
        if len(changes) == 1 and not changes[0].first.modifies_right:
            return []  # "not allowed" is "forbidden"
        changes.insert(0, Change("negation", first.run_of(denied), second.run_of(denied)))
    return changes


def _order_changes(first: _Side, second: _Side, shared: frozenset[str]) -> list[Change]:
    one, other = _sequence(first, shared), _sequence(second, shared)
    if not one or not other:
        return []
    postponed, advanced = one[0] & other[1], one[1] & other[0]
    if not (postponed and advanced):
        return []
    return [Change("order", first.run_of(min(postponed)), second.run_of(min(postponed)))]


def _sequence(side: _Side, shared: frozenset[str]) -> tuple[set[str], set[str]] | None:
    """The shared terms that a sentence puts earlier and later, if it states an order."""
    if {"before", "after"} <= side.sentence.words:
        return None
    for at, token in enumerate(side.tokens):
        words = {*token.lead, side.sentence.quote(token, token).lower()}
        if not words & {"before", "after", "then", "first", "over", "than"}:
            continue
        is_backward = "after" in words
        if at == 0:  # "Before A, B" reads as "B before A"
            at = next((at for at, later in enumerate(side.tokens) if "," in later.lead), 0)
            is_backward = not is_backward and "first" not in words
        head, tail = set(side.terms[:at]) & shared, set(side.terms[at:]) & shared
        head, tail = head - tail, tail - head
        if head and tail:
            return (tail, head) if is_backward else (head, tail)
    return None
