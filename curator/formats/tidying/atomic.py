"""Write the `index.md` of an atomic folder, unless Cortex or a person keeps it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from curator.formats.tidying.job import Job, fingerprint
from curator.model import relations
from curator.model.errors import Refused
from curator.model.note import RETIRED, SERVED, Note, State
from curator.model.time import day_of
from curator.model.trust import age_of

_BEGIN, _END = "<!-- curator tidy: BEGIN {} -->", "<!-- curator tidy: END -->"
_GENERATED = re.compile(_BEGIN.format(r"(\w+)") + f"(.*?){_END}", re.DOTALL)
_TABLES = (
    ("Active", SERVED, ""),
    ("Superseded / Deprecated", RETIRED - {State.INVALIDATED}, ""),
    ("Invalidated", {State.INVALIDATED}, "> These were shown to be false. Do not rely on them."),
)
_REPLACING = (relations.SUPERSEDED_BY, relations.INVALIDATED_BY, relations.CHALLENGED_BY)


def tidy(job: Job, notes: list[Note]) -> None:
    folders = defaultdict(list)
    for note in notes:
        if note.path == note.home and note.state in SERVED | RETIRED:
            folders[posixpath.dirname(note.path)].append(note)
    for folder, entries in folders.items():
        path = posixpath.join(folder, "index.md")
        if not job.changes.reader.is_knowledge(path, ""):  # else it would be read as a note
            with job.chore("index file", path):
                _write_index(job, path, entries)


def _write_index(job: Job, path: str, entries: list[Note]) -> None:
    old = job.changes.read(path)
    tables = "\n\n".join(_tables(entries, job.changes.now.timestamp()))
    block = f"{_BEGIN.format(fingerprint(tables))}\n\n{tables}\n\n{_END}"
    if old is None:
        name = posixpath.basename(posixpath.dirname(path))
        new = f"# Index{f' of {name}' * bool(name)}\n\n{block}\n"
    elif not (generated := _GENERATED.search(old)):
        return
    elif generated[1] != fingerprint(generated[2]):
        raise Refused("its tables were edited by hand. Delete it to have it written again")
    else:
        block = block.replace("\n", "\r\n") if "\r\n" in generated[0] else block
        new = old[: generated.start()] + block + old[generated.end() :]
    if new != old:
        job.changes.write(path, new)
        job.done["index file"] += 1


def _tables(entries: list[Note], now: float) -> Iterator[str]:
    in_order = sorted(entries, key=lambda note: (len(note.name), note.name, note.path))
    for heading, states, warning in _TABLES:
        if rows := [_row(note, now) for note in in_order if note.state in states]:
            yield f"## {heading} ({len(rows)})"
            if warning:
                yield warning
            yield "\n".join(["| ID | Date | Summary | Tags | Status |", "|---" * 5 + "|", *rows])


def _status(note: Note, now: float) -> str:
    if note.state is State.LIVE:
        return "stale" if age_of(note, now) == "stale" else "active"
    by = (f" by {link.target}" for link in note.links if link.relation in _REPLACING)
    return f"{note.state}{next(by, '')}"


def _row(note: Note, now: float) -> str:
    cells = (
        note.name,
        str(day_of(note.created)) if note.created else "",
        note.title,
        ", ".join(note.tags),
        _status(note, now),
    )
    escaped = (" ".join(cell.split()).replace("|", r"\|").replace("<!", "&lt;!") for cell in cells)
    return f"| {' | '.join(escaped)} |"
