"""Suggest how to file a note, in the words that the vault already uses."""

import posixpath
from collections import Counter
from itertools import count, pairwise

from curator.formats.bank import FOLDERS as BANK_FOLDERS
from curator.formats.spelling import Hints
from curator.model.note import SERVED, Note
from curator.model.words import keywords, slug
from curator.review.workspace import Workspace

_MOST_WORDS = 400
_TYPES = (*BANK_FOLDERS, "decision", "fact", "workflow", "exception")


def hints_for(space: Workspace, note: Note, body: str) -> Hints:
    index = space.index
    words = keywords(f"{note.title} {body[:20_000]}")[:_MOST_WORDS]
    pairs = list(pairwise(words))
    phrases = [
        *(gap.join(pair) for pair in pairs for gap in " -"),
        *words,
        *(w.removesuffix("s") for w in words),
    ]
    entities = list(note.entities) or index.known_labels("entity", phrases)[:4]
    kin = [
        other
        for entity in entities
        for other in index.labelled("entity", entity, 20)
        if other.state in SERVED
    ]
    domains = Counter(domain for other in kin for domain in other.domains)
    tags = [
        tag
        for tag in index.known_labels("tag", phrases)
        if tag not in ("stale", "needs-review", *entities)
    ]
    return Hints(
        id=_free_id(space, note),
        domains=[domain for domain, _ in domains.most_common(1)]
        or index.known_labels("domain", phrases)[:1],
        entities=entities,
        tags=tags[:3],
    )


def _free_id(space: Workspace, note: Note) -> str:
    stem = posixpath.basename(note.path).rpartition(".")[0].removeprefix("k-")
    base = slug(note.title if not any(map(str.isalpha, stem)) else stem)
    names = (base if number == 1 else f"{base}-{number}" for number in count(1))
    return next(n for n in names if not space.index.sharing("declared_id", f"k-{n}", note))


def completion(space: Workspace, key: str, start: str) -> str | None:
    """The first value in use for a filing key that begins so."""
    if key == "destination":
        above, _, name = start.rpartition("/")
        folders = (
            posixpath.join(above, n)
            for n in space.tree.names_in(above)
            if n.startswith(name) and n[0] != "."
        )
        return next((f for f in folders if not f.endswith(".md") and space.tree.is_folder(f)), None)
    if key == "type":
        return next((kind for kind in _TYPES if kind.startswith(start)), None)
    kind = {"domain": "domain", "entities": "entity", "tags": "tag", "origin": "origin"}.get(key)
    return space.index.label_starting(kind, start) if kind else None
