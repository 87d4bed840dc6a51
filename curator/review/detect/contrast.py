"""Signals from two notes as wholes: what each has that the other lacks, and how they speak."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise

from rapidfuzz.distance import Indel

from curator.review.detect import lexicon
from curator.review.detect.alignment import are_kin
from curator.review.detect.excerpts import chosen_claims
from curator.review.detect.pairs import Pair
from curator.review.detect.reading import SHORT_NOTE
from curator.review.detect.scorer import Features, both
from curator.review.detect.terms import term_id
from curator.review.detect.tokens import Token, parse


class _Side:
    """The close reading of one note, or of a long one's claims that bear on the other."""

    def __init__(self, pair: Pair, side: int) -> None:
        note = pair.notes[side]
        self.title = parse(note.title)
        claims = [claim.text for claim in chosen_claims(pair, side) if claim.text != note.title]
        self.sentences = [self.title, *map(parse, claims)]
        self.words = frozenset[str]().union(*(sentence.words for sentence in self.sentences))
        self.tokens = [token for sentence in self.sentences for token in sentence.tokens]
        self.mentions = Counter(
            t for s in self.sentences for t in {token.term for token in s.tokens}
        )
        self.neighbours = [two for s in self.sentences for two in pairwise(s.tokens)]
        self._shared = pair.shared

    def meet(self, other: "_Side") -> None:
        theirs = [token.value for token in other.tokens if token.value]
        self.lone_values = [
            t for t in self.tokens if t.value and not any(map(t.value.agrees_with, theirs))
        ]
        starts: dict[str, list[str]] = {}
        for term in other.mentions:
            starts.setdefault(term[:4], []).append(term)
        self.lone_terms = {
            term
            for term in self.mentions.keys() - other.mentions.keys()
            if term[0] != "#"
            and term_id(term) not in self._shared
            and not any(are_kin(term, kin) for kin in starts.get(term[:4], ()))
        }
        self.lone = [token for token in self.tokens if token.term in self.lone_terms]

    def terms_where(self, test: Callable[[Token], object]) -> set[str]:
        return {token.term for token in self.tokens if test(token)}

    def frames(self, tokens: Iterable[Token]) -> set[tuple[str, str]]:
        """The terms that stand before and after some tokens."""
        chosen = set(map(id, tokens))
        before = {(left.term, "") for left, right in self.neighbours if id(right) in chosen}
        return before | {("", right.term) for left, right in self.neighbours if id(left) in chosen}


def contrast(pair: Pair) -> Features:
    first, second = sides = _Side(pair, 0), _Side(pair, 1)
    first.meet(second)
    second.meet(first)
    return {
        **_sameness(pair, sides),
        **_own_words(pair, sides),
        **_values(first, second),
        **_polarity(pair, first, second),
        **_manner(sides),
        **_changes(pair),
    }


def _weight(pair: Pair, terms: Iterable[str]) -> float:
    return math.log1p(pair.weight(map(term_id, terms)))


def _sameness(pair: Pair, sides: tuple[_Side, _Side]) -> Features:
    first, second = sides
    titles = [{token.term for token in side.title.tokens} for side in sides]
    orders = [[token.term for token in side.tokens] for side in sides]
    phrases = [{(left.term, right.term) for left, right in side.neighbours} for side in sides]
    names = first.terms_where(lambda t: t.is_name) | second.terms_where(lambda t: t.is_name)
    shared = first.mentions.keys() & second.mentions.keys()
    return {
        **both("note_coverage", pair.coverage),
        **both("note_length", [math.log(max(1, len(n.claims) / SHORT_NOTE)) for n in pair.notes]),
        **both("one_claim", [len(note.claims) == 1 for note in pair.notes]),
        **both("titled", map(bool, titles)),
        **both("topic_title", [side.title.is_topic for side in sides]),
        **both(
            "title_covered",
            [len(t - s.lone_terms) / max(1, len(t)) for t, s in zip(titles, sides, strict=True)],
        ),
        "title_overlap": 2 * len(titles[0] & titles[1]) / max(1, sum(map(len, titles))),
        "same_title": pair.has_one_title,
        "own_overlap": pair.own_overlap,
        "note_in_order": Indel.normalized_similarity(*orders),
        "shared_phrases": math.log1p(len(phrases[0] & phrases[1])),
        "shared_note_weight": math.log1p(pair.weight(pair.shared)),
        "shared_themes": _weight(
            pair, [term for term in shared if first.mentions[term] > 1 < second.mentions[term]]
        ),
        "agreed_names": math.log1p(len(names & shared)),
    }


_ROLES: dict[str, Callable[[Token, _Side], bool]] = {
    "words": lambda token, side: True,
    "names": lambda token, side: token.is_name,
    "code": lambda token, side: token.is_code,
    "themes": lambda token, side: side.mentions[token.term] > 1,
    "subjects": lambda token, side: side.mentions[token.term] > 1 and not token.after_verb,
    "title_words": lambda token, side: token in side.title.tokens,
    "subject_names": lambda token, side: token.is_name and not token.after_verb,
    "places": lambda token, side: token.is_qualifier,
    "title_places": lambda token, side: token.is_qualifier and token in side.title.tokens,
}


def _own_words(pair: Pair, sides: tuple[_Side, _Side]) -> Features:
    """A word that one note dwells on and the other lacks is likely its subject."""
    features: Features = {}
    for role, has_role in _ROLES.items():
        chosen = ({token.term for token in side.lone if has_role(token, side)} for side in sides)
        features |= both(f"lone_{role}", [_weight(pair, terms) for terms in chosen])
    heads = [
        {
            right.term
            for left, right in side.neighbours
            if left.term in side.lone_terms and not (right.lead or right.value)
        }
        - side.lone_terms
        for side in sides
    ]
    return features | {
        **both("lone_modifiers", [math.log1p(len(side)) for side in heads]),
        "rival_modifiers": min(2, len(heads[0] & heads[1])),
        "rival_words": math.log1p(len(set.intersection(*(s.frames(s.lone) for s in sides)))),
    }


def _values(first: _Side, second: _Side) -> Features:
    sides = first, second
    lone = [{token.value[:2] for token in side.lone_values if token.value} for side in sides]
    stated = [{token.value[:2] for token in side.tokens if token.value} for side in sides]
    rivals = {t.term for t in first.lone_values} & {t.term for t in second.lone_values}
    frames = [side.frames(t for t in side.lone_values if t.term in rivals) for side in sides]
    return {
        **both("lone_values", [min(3, len(values)) for values in lone]),
        "agreed_values": min(3, *(len(a) - len(b) for a, b in zip(stated, lone, strict=True))),
        "rival_values": min(3, len(rivals)),
        "rival_amounts": bool(rivals - {"#number", "#month", "#ordinal"}),
        "rival_months": "#month" in rivals,
        "rival_values_in_frame": min(2, len(frames[0] & frames[1])),
        **both(
            "dated", [any(t.value and t.value.dimension == "year" for t in s.tokens) for s in sides]
        ),
    }


def _polarity(pair: Pair, first: _Side, second: _Side) -> Features:
    sides = first, second
    denied = [side.terms_where(lambda token: token.negation) for side in sides]
    affirmed = [side.terms_where(lambda token: not token.negation) for side in sides]
    disputed = (denied[0] & affirmed[1] - denied[1]) | (denied[1] & affirmed[0] - denied[0])
    stances = [
        {(t.term, t.is_opposite != (t.negation in t.lead)) for t in side.tokens} for side in sides
    ]
    one, other = stances[0] - stances[1], stances[1] - stances[0]
    opposed = {term for term, is_against in one if (term, not is_against) in other}
    return {
        "disputed_terms": _weight(pair, disputed),
        "opposed_terms": min(2, len(opposed)),  # "not allowed" does not oppose "forbidden"
        "agreed_denials": min(2, len(denied[0] & denied[1])),
        **both("denials", [min(3, len(terms)) for terms in denied]),
    }


def _manner(sides: tuple[_Side, _Side]) -> Features:
    features: Features = {}
    for name, words in lexicon.MANNERS.items():
        features |= both(name, [min(2, len(side.words & words)) for side in sides])
    return features


def _changes(pair: Pair) -> Features:
    """What differs in any of the claims that line up."""
    alignments = [match.alignment for match in pair.matches]
    changes = [change for alignment in alignments for change in alignment.changes]
    changes += pair.titles.changes if pair.titles else ()
    return {
        "matches": len(alignments),
        "matches_unchanged": sum(not alignment.changes for alignment in alignments),
        "any_value": any(change.kind == "value" for change in changes),
        "any_name": any(change.kind == "name" for change in changes),
        "any_polarity": any(change.kind in ("negation", "opposite", "order") for change in changes),
        "any_modifier": any(change.swaps_modifier for change in changes),
        "any_qualifier": any(change.swaps_qualifier for change in changes),
        "any_tight_swap": any(change.anchors == 2 for change in changes),
        "any_subject_swap": any(change.swaps_subject for change in changes),
    }
