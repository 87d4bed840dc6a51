"""Which note a link or a reference names."""

import posixpath
import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from curator.formats.tree import ancestors
from curator.model.note import IN_PLAY, Link, Naming, Note, State
from curator.model.relations import COPY_OF
from curator.model.words import fold

_NUMBERED_FILE = re.compile(r"(?:adr[-_ ]?|(?=0))(\d{1,5})[-_ ]\D")
_RECORD_NUMBER = re.compile(r"adr[-_ ]?0*(\d+)")


class Rank(IntEnum):
    """What about a note a name matched, the surest first."""

    ID = 0
    FILE = 1
    ALIAS = 2
    TITLE = 3
    NUMBER = 4  # `ADR-3` or `0003`, for the decision record 0003-use-postgres.md


_ID, _FILE, _ALIAS, _TITLE, _NUMBER = map(int, Rank)  # plain numbers bind faster in SQLite


class Candidate(NamedTuple):
    id: int
    rank: int
    path: str
    home: str
    scope: str
    standing: int
    name: str
    title: str
    reviewed: float | None


def standing_of(note: Note) -> int:
    """Among notes of one name, the lowest standing is the one that is meant."""
    if note.own_state is State.RECORD:
        return 3
    if note.own_state not in IN_PLAY and note.own_state is not State.UNREADABLE:
        return 2
    is_copy = "onflict" in note.path and any(link.relation == COPY_OF for link in note.links)
    return int(is_copy or note.delta is not None)


def _bare(name: str) -> str:
    return fold(name).strip().removesuffix(".md").removesuffix("/skill")


def key_of(name: str) -> str:
    """What every spelling of a name shares: `Notes/Till.md` and `till` have one key."""
    key = _bare(name).rstrip("/").rpartition("/")[2]
    if key[:3] == "adr" and (number := _RECORD_NUMBER.fullmatch(key)):
        return f"adr-{number[1]}"
    return key


def names_of(note: Note) -> set[tuple[str, int]]:
    file = key_of(note.path)
    names: set[tuple[str, int]] = {(file, _FILE), (key_of(note.title), _TITLE)}
    if note.home != note.path:
        names.add((key_of(note.home), _FILE))
    if note.id:
        names.add((key_of(note.id), _ID))
    if note.aliases:
        names.update((key_of(alias), _ALIAS) for alias in note.aliases)
    if number := _NUMBERED_FILE.match(file):
        names |= {(number[1], _NUMBER), (f"adr-{int(number[1])}", _NUMBER)}
    return names


def is_bare(link: Link) -> bool:
    """Whether it means any note with its key, if that is the only one and in no project."""
    return link.naming is not Naming.PATH and "/" not in link.target and link.target[-3:] != ".md"


def targets(link: Link, source: Note, candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    """The notes that a link may mean, among those with its key. More than one is ambiguous."""
    if link.naming is Naming.PATH:
        return _at_path(link.target, source, [c for c in candidates if c.rank == Rank.FILE])
    if not is_bare(link):
        if exact := _at_path(f"/{link.target}", source, candidates, from_root=True):
            return exact
        candidates = [c for c in candidates if _matches_in_full(c, _bare(link.target))] or _at_path(
            link.target, source, candidates
        )
    # A bare name never reaches into another project; a wikilink may, where nothing nearer fits.
    near = [c for c in candidates if c.scope == source.scope]
    near = near or [c for c in candidates if not c.scope]
    if near or (link.naming is Naming.ID and source.scope and "/" not in link.target):
        candidates = near
    if len({c.id for c in candidates}) < 2:
        return candidates[:1]
    folder = posixpath.dirname(source.home)
    return _best(
        candidates,
        lambda c: (
            c.path == source.path,  # a draft often has the name of the note that it replaces
            c.rank,
            c.standing,
            c.rank in (Rank.FILE, Rank.NUMBER) and posixpath.dirname(c.home) != folder,
            c.rank == Rank.FILE and "/" in c.home,
        ),
    )


def referred(reference: str, candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    """The notes that a person's REF may mean: a path from the root, an id, or a title."""
    wanted = _bare(reference)
    exact = [
        c
        for c in candidates
        if _bare(c.path) == wanted and ("/" in wanted or reference.endswith(".md"))
    ]
    matching = exact or [c for c in candidates if _matches_in_full(c, wanted)]
    return _best(matching, lambda c: (c.rank > Rank.ID, c.standing))


def _matches_in_full(candidate: Candidate, wanted: str) -> bool:
    if candidate.rank == Rank.FILE:
        return any(
            f"/{_bare(path)}".endswith(f"/{wanted}") for path in (candidate.path, candidate.home)
        )
    if candidate.rank in (Rank.ALIAS, Rank.NUMBER):
        return True
    return _bare(candidate.name if candidate.rank == Rank.ID else candidate.title) == wanted


def _at_path(
    target: str, source: Note, candidates: Sequence[Candidate], *, from_root: bool = False
) -> Sequence[Candidate]:
    """Try beside the note, then each folder above, since `/a/b.md` starts at its bundle's root."""
    above = dict.fromkeys((*ancestors(source.home), posixpath.dirname(source.path)))
    for folder in [""] if from_root else above:
        wanted = _bare(posixpath.normpath(posixpath.join(folder, target.lstrip("/"))))
        if found := _exactly(wanted, posixpath.basename(target), candidates):
            return found
    return () if from_root else _filed_since(target, source, candidates)


def _filed_since(target: str, source: Note, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The one note of that file name, if an approval may have moved either end from its inbox."""
    same_name = [c for c in candidates if c.rank == Rank.FILE and target.endswith(".md")]
    if source.reviewed is None:
        crosses_inbox = "inbox" in fold(f"{source.home}/{target}")
        same_name = [c for c in same_name if c.reviewed and crosses_inbox]
    return same_name if len(same_name) == 1 else []


def _exactly(path: str, spelled: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    found = [c for c in candidates if path in (_bare(c.path), _bare(c.home))]
    if len(found) < 2:
        return found
    return _best(found, lambda c: (c.standing, _bare(c.path) != path, not c.path.endswith(spelled)))


def _best(
    candidates: Sequence[Candidate], worth: Callable[[Candidate], tuple[int, ...]]
) -> list[Candidate]:
    best = min(map(worth, candidates), default=None)
    return list({c.id: c for c in candidates if worth(c) == best}.values())
