"""The signals that the fitted scorers weigh. None depends on which note comes first."""

import math
import re
from collections.abc import Iterable

from curator.review.detect import lexicon
from curator.review.detect.alignment import Alignment, Change, align
from curator.review.detect.pairs import Match, Pair
from curator.review.detect.scorer import Features, both
from curator.review.detect.terms import term_id, terms_of
from curator.review.detect.tokens import Token

_SUPERLATIVE = re.compile(
    r"\bthe (?:(?!request|latest|interest|manifest|harvest|forest)\w{3,}est|best|most|only)\b"
)


def match_features(pair: Pair, match: Match) -> Features:
    """What tells whether two claims contradict each other."""
    alignment = match.alignment
    main = alignment.changes[0] if alignment.changes else None
    features = {
        **_likeness(pair, match),
        **(_main_change(alignment, main) if main else {"no_change": 1}),
        **_other_differences(pair, alignment, main),
        **_wording(alignment),
        **_context(pair, match, main),
    }
    return features | _combinations(features, pair, match)


def _combinations(seen: Features, pair: Pair, match: Match) -> Features:
    """Signals that count only together, and too seldom for a scorer to find by itself."""

    def has(*names: str) -> bool:
        return any(seen.get(name) for name in names)

    alignment, (crowd, _) = match.alignment, pair.anchor(match)
    is_sole = len(alignment.changes) == 1 and not has("spare_least")
    is_swap = has("is_name", "is_word")
    in_subject = has("swap_at_start") or seen.get("value_in_subject") == 1
    off_topic = has("title_foreign_least") and seen["titles_compared"] < 2
    is_plain = is_sole and not off_topic and not in_subject
    is_bare_fact = is_sole and not (is_swap or in_subject or has("spare_most", "labelled"))
    return {
        "sole_bare_fact": is_bare_fact and len(alignment.shared) > 2,
        "sole_fact": is_sole and not is_swap,
        "sole_swap_in_predicate": is_sole and is_swap and not has("swap_in_subject"),
        "sole_swap_in_one_frame": is_sole and seen.get("swap_anchors") == 2 and not in_subject,
        "sole_in_long_frame": seen["matched_least"] > 0.6
        and len(alignment.shared) > 5
        and not in_subject
        and not has("also_value", "also_polarity")
        and len(alignment.changes) < 3,
        "sole_under_one_title": is_sole and pair.has_one_title and not in_subject,
        "denies_contained": has("negation_is_direct") and seen["matched_most"] >= 0.75,
        "sole_in_titles": is_sole and seen["titles_compared"] == 2 and not has("topic_compared"),
        "second_difference": len(alignment.changes) > 1
        and bool(seen["spare_least"])
        and len(alignment.shared) < 6,
        "sole_on_topic": is_sole and bool(pair.titles) and not off_topic,
        "sole_role": is_sole and has("swap_at_start") and _names_a_sole_role(alignment),
        "one_of_many": is_swap and has("permissive"),
        "one_loose_swap": is_swap and not has("swap_anchors"),
        "thin_and_off_topic": off_topic and len(alignment.shared) < 4,
        "sibling_titles": off_topic and has("title_tight_swap", "title_modifier"),
        "second_subject": has("also_modifier", "also_name", "also_qualifier", "also_tight_swap"),
        # A few notes may well disagree on one fact. Otherwise, shared wording is a formula.
        "crowd": math.log(max(1, crowd / (4 if is_plain else 2))),
    }


def _names_a_sole_role(alignment: Alignment) -> bool:
    sentences = alignment.first, alignment.second
    has_superlative = all(_SUPERLATIVE.search(sentence.text) for sentence in sentences)
    return has_superlative or bool(lexicon.SOLE_ROLES & sentences[0].words & sentences[1].words)


def _ids(tokens: Iterable[Token]) -> set[int]:
    return {term_id(token.term) for token in tokens if not token.value}


def _is_label_change(change: Change) -> bool:
    """A year, a version or a bare number, which tell one subject from the next."""
    return change.kind == "value" and change.first.tokens[0].term in ("#number", "#month")


def _likeness(pair: Pair, match: Match) -> Features:
    alignment = match.alignment
    sentences = alignment.first, alignment.second
    matched = [
        1 - len(spare) / max(1, len(sentence.tokens))
        for sentence, spare in zip(sentences, alignment.unmatched, strict=True)
    ]
    names = {token.term for sentence in sentences for token in sentence.tokens if token.is_name}
    openers = [sentence.tokens[0].term for sentence in sentences if sentence.tokens]
    return {
        **both("matched", matched),
        "shared_weight": math.log1p(pair.weight(match.shared)),
        "shared_names": min(2, len(names & alignment.shared)),
        "pronoun_subjects": sum(claim.opens_with_pronoun for claim in match),
        "shared_openers": sum(term in alignment.shared for term in openers),
        "in_order": alignment.in_order,
    }


def _main_change(alignment: Alignment, change: Change) -> Features:
    runs = change.runs
    heads = [run.tokens[0] for run in runs]
    is_swap = change.kind in ("name", "word")
    group = "swap" if is_swap else "value" if change.kind == "value" else "polarity"
    features: Features = {
        f"is_{change.kind}": 1,
        f"{group}_anchors": change.anchors,
        f"{group}_in_subject": sum(run.in_subject for run in runs) / 2,
        f"{group}_at_start": sum(not run.left for run in runs) / 2,
        f"{group}_at_end": sum(not run.right for run in runs) / 2,
        f"{group}_is_modifier": change.swaps_modifier,
        f"{group}_is_qualifier": change.swaps_qualifier,
        f"{group}_same_lead": heads[0].lead == heads[1].lead,
        "change_is_code": all(head.is_code for head in heads),
        "change_in_list": any(word in (",", "and", "or") for head in heads for word in head.lead),
    }
    if is_swap:
        features["swap_after_copula"] = all(
            not lexicon.COPULAS.isdisjoint(head.lead) or "by" in head.lead for head in heads
        )
        features["swap_half_named"] = runs[0].has_name != runs[1].has_name
        features["swap_length"] = math.log(max(len(run.tokens) for run in runs))
    elif change.kind == "value":
        bounds = [lexicon.BOUNDS.intersection(head.lead) for head in heads]
        features["value_bound_differs"] = bounds[0] != bounds[1]
        features["value_is_approximate"] = all(bounds) and bounds[0] != bounds[1]
        features["value_is_period"] = all(
            head.value and head.value.dimension == "year" and not head.after_verb for head in heads
        )
        features["value_is_label"] = all(head.term == "#number" and not head.lead for head in heads)
        features["value_has_unit"] = all(head.term != "#number" for head in heads)
    elif change.kind == "negation":
        denied = next((head for head in heads if head.negation), heads[0])
        features["negation_is_direct"] = denied.negation in denied.lead
        features["negation_is_without"] = denied.negation in ("without", "non")
    return features


def _other_differences(pair: Pair, alignment: Alignment, main: Change | None) -> Features:
    """One difference is a disagreement. A second one usually means another subject."""
    others = alignment.changes[1:]
    swaps = [change for change in others if change.kind in ("name", "word")]
    explained = [run.tokens for run in main.runs] if main else [(), ()]
    spare = [
        [token for token in tokens if token not in changed]
        for tokens, changed in zip(alignment.unmatched, explained, strict=True)
    ]
    foreign = [_ids(tokens) - pair.shared for tokens in spare]
    return {
        "also_value": any(change.kind == "value" for change in others),
        "also_polarity": any(change.kind in ("negation", "opposite") for change in others),
        "also_name": any(change.kind == "name" for change in swaps),
        "also_swaps": min(2, len(swaps)),
        "also_tight_swap": any(change.anchors == 2 for change in swaps),
        "also_modifier": any(change.swaps_modifier for change in swaps),
        "also_subject": any(change.swaps_subject for change in swaps),
        "also_opener": any(not (change.first.left or change.second.left) for change in swaps),
        "also_qualifier": any(change.swaps_qualifier for change in swaps),
        **both("spare", [math.log1p(pair.weight(terms)) for terms in foreign]),
        **both("spare_names", [any(token.is_name for token in side) for side in spare]),
        **both("spare_values", [any(token.value for token in side) for side in spare]),
        **both("spare_subject", [any(not token.after_verb for token in side) for side in spare]),
        **both("spare_qualifier", [any(token.is_qualifier for token in side) for side in spare]),
    }


def _wording(alignment: Alignment) -> Features:
    sentences = alignment.first, alignment.second

    def having(words: Iterable[str]) -> int:
        return sum(not sentence.words.isdisjoint(words) for sentence in sentences)

    return {
        "one_is_past": having(lexicon.PAST) == 1,
        "one_has_ended": having(("until", "formerly", "previously", "originally", "ago")) == 1,
        "exclusive": having(lexicon.EXCLUSIVES) > 0,
        "conditional": having(("if", "when", "unless", "while")),
        "permissive": having(lexicon.HEDGES | {"also"}),
        "auxiliaries": sum(sentence.has_auxiliary for sentence in sentences),
        "full_stops": sum(sentence.text.endswith(".") for sentence in sentences),
        "labelled": having((":", "|")),
        "code_share": max(
            sum(token.is_code for token in sentence.tokens) / max(1, len(sentence.tokens))
            for sentence in sentences
        ),
    }


def _context(pair: Pair, match: Match, main: Change | None) -> Features:
    """Whether the titles and headings over two claims give them the same subject."""
    changed = {token.term for run in main.runs for token in run.tokens} if main else set()
    shared = match.shared
    is_title = [claim.text == note.title for claim, note in zip(match, pair.notes, strict=True)]
    features: Features = {"titles_compared": sum(is_title)}
    if match.first.heading and match.second.heading:
        headings = align(match.first.heading, match.second.heading)
        features["headings_differ"] = all(headings.unmatched)
    if titles := pair.titles:
        title_terms = [set(terms_of(note.title)) for note in pair.notes]
        on_topic = [len(terms & shared) / max(1, len(terms)) for terms in title_terms]
        foreign = [
            [token for token in side if token.term not in changed and _ids([token]) - pair.shared]
            for side in titles.unmatched
        ]
        swaps = [
            change
            for change in titles.changes
            if all(
                set(run.tokens) & set(side) for run, side in zip(change.runs, foreign, strict=True)
            )
        ]
        # A title's own word that its claim repeats is what that claim is about.
        repeated = [
            bool(_ids(side) & set(claim.terms)) for side, claim in zip(foreign, match, strict=True)
        ]
        features |= {
            "topics_compared": all(is_title) and pair.has_topic_titles,
            "topic_compared": any(
                own and title.is_topic
                for own, title in zip(is_title, (titles.first, titles.second), strict=True)
            ),
            "topics_differ_in_value": pair.has_topic_titles
            and any(map(_is_label_change, titles.changes)),
            **both("on_topic", on_topic),
            **both("title_foreign", [math.log1p(pair.weight(_ids(side))) for side in foreign]),
            **both("title_foreign_name", [any(t.is_name for t in side) for side in foreign]),
            **both("title_foreign_repeated", repeated if not all(is_title) else [0, 0]),
            "title_tight_swap": any(change.anchors == 2 for change in swaps),
            "title_modifier": any(change.swaps_modifier for change in swaps),
            "title_other_value": any(
                change.kind == "value" and change.first.tokens[0].term not in changed
                for change in titles.changes
            ),
        }
    return features
