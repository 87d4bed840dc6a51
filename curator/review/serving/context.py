"""Choose the notes for a task, and fit them into a budget."""

import math

from curator.model.errors import Refused
from curator.model.note import Note, State
from curator.model.serving import Context, Served
from curator.model.trust import age_of, effective_confidence
from curator.model.words import fold, keywords
from curator.review.serving import rendering
from curator.review.serving.gate import FINDABLE_FILTER, Gate

_CANDIDATES_A_NOTE = 6
_FEWEST_CANDIDATES = 30
_MOST_WORDS = 200
_LONGEST_NAME = 3  # words
_WORTH_GIVING = 160  # characters; a note cut shorter than this says too little
_UNSTATED_CONFIDENCE = 0.5
_ON_A_NAMED_ENTITY = 2  # a much-used name is common in the vault, so word statistics undervalue it


def context(gate: Gate, task: str, domain: str, max_notes: int, max_tokens: int) -> Context:
    if max_notes < 1 or max_tokens < 1:
        raise Refused("the budget must allow at least one note and one token")
    task, domain = (text.encode(errors="replace").decode() for text in (task, domain))
    phrases = _phrases(task)
    domains = [fold(domain)] if domain else gate.index.known_labels("domain", phrases)
    background = [*_summaries(gate, domains), *gate.named(phrases, "entity")]
    share = math.ceil(max_notes / 2)  # so that background cannot crowd out the matches
    matches = _matches(gate, task, domain, max(_FEWEST_CANDIDATES, _CANDIDATES_A_NOTE * max_notes))
    in_background = {note.path for note in background}
    others = [note for note in matches if note.path not in in_background]
    wanted = [*background[:share], *others, *background[share:]]
    room = max_tokens * rendering.BYTES_PER_TOKEN
    notes = _sharing(_chosen(gate, wanted, max_notes, room), room)
    if notes:
        return Context(notes, rendering.as_markdown(notes))
    return Context([], "", "No note fits the budget." if wanted else "No served note matches.")


def reading(gate: Gate, reference: str) -> Context:
    """One note in full, with those that coexist with it."""
    found = gate.find(reference)
    together = {each.path: each for note in found for each in (note, *gate.partners(note))}
    notes = list(map(gate.served, together.values()))
    return Context(notes, rendering.as_markdown(notes))


def _phrases(task: str) -> list[str]:
    """Each way in which the task may name something."""
    words = keywords(task)[:_MOST_WORDS]
    as_typed = [word.strip("\"'`()[],.:;!?") for word in fold(task).split()[:_MOST_WORDS]]
    runs = (
        gap.join(words[start : start + length])
        for start in range(len(words))
        for length in range(_LONGEST_NAME, 0, -1)
        for gap in " -"
    )
    return list(dict.fromkeys([*runs, *as_typed, *(word.removesuffix("s") for word in words)]))


def _summaries(gate: Gate, domains: list[str]) -> list[Note]:
    labelled = [
        note
        for domain in domains
        for note in gate.index.notes_where(
            "n.id IN (SELECT note FROM labels WHERE kind = 'domain' AND value = ?)"
            " AND n.type = 'domain-summary' ORDER BY n.path",
            domain,
        )
    ]
    return gate.standing_for(*gate.named(domains, "domain-summary"), *labelled)


def _matches(gate: Gate, task: str, domain: str, most: int) -> list[Note]:
    within = 'domain:"{}"'.format(domain.replace('"', "")) if domain else ""
    hits = gate.space.search().related(task, f"{FINDABLE_FILTER} {within}", most)
    found = gate.index.notes(hit.path for hit in hits)
    named = set(_phrases(task))
    worth: dict[str, tuple[float, Note]] = {}
    for hit in hits:
        for note in gate.standing_for(found[hit.path]) if hit.path in found else ():
            is_on_topic = not named.isdisjoint(map(fold, note.entities))
            relevance = hit.score * (_ON_A_NAMED_ENTITY if is_on_topic else 1)
            worth.setdefault(note.path, (relevance * _trust(gate, note), note))
    return [note for _, note in sorted(worth.values(), key=lambda pair: -pair[0])]


def _trust(gate: Gate, note: Note) -> float:
    """A factor on relevance; 1 for a note of which nothing is known."""
    now = gate.space.seconds()
    confidence = effective_confidence(note, now, gate.space.settings.bank)
    return math.prod(
        (
            0.5 + (_UNSTATED_CONFIDENCE if confidence is None else confidence),
            {"fresh": 1.1, "stale": 0.6}.get(age_of(note, now), 1),
            0.7 if note.state is State.CHALLENGED else 1,
            1.25 if note.reviewed and not note.changed else 1,
            1 + 0.1 * math.log2(1 + min(note.sources, 15)),
        )
    )


def _chosen(gate: Gate, wanted: list[Note], max_notes: int, room: int) -> list[Served]:
    """The first that fit. Notes that coexist come together or not at all."""
    chosen: dict[str, Served] = {}
    for note in wanted:
        if len(chosen) == max_notes:
            break
        if note.path in chosen:
            continue
        group = [each for each in (note, *gate.partners(note)) if each.path not in chosen]
        if len(chosen) + len(group) <= max_notes:
            served = list(map(gate.served, group))
            if (least := sum(map(_least_cost, served))) <= room:
                chosen |= {each.path: each for each in served}
                room -= least
    return list(chosen.values())


def _least_cost(note: Served) -> int:
    return min(map(rendering.cost_of, (note, rendering.shortened(note, _WORTH_GIVING))))


def _sharing(notes: list[Served], room: int) -> list[Served]:
    """Short notes stay whole, and long ones share what is left equally."""
    spare = room - sum(map(_least_cost, notes))
    by_need = sorted(notes, key=lambda note: rendering.cost_of(note) - _least_cost(note))
    fitted = {}
    for done, note in enumerate(by_need):
        least = _least_cost(note)
        fitted[note.path] = rendering.fitted(note, least + spare // (len(notes) - done))
        spare -= rendering.cost_of(fitted[note.path]) - least
    return [fitted[note.path] for note in notes]
