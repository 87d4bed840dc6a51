"""The serving rule: which notes an agent may see, and which part of each."""

import msgspec

from curator.formats.reading import STATEMENT_KEYS
from curator.model import relations
from curator.model.claims import CONTEXT_KEYS
from curator.model.errors import NotFound, Refused
from curator.model.note import SERVED, Note, Page, State
from curator.model.serving import Served
from curator.model.trust import age_of, effective_confidence
from curator.model.words import listed
from curator.notes import markdown
from curator.notes.yaml import Value
from curator.review.neighbourhood import Neighbourhood
from curator.review.serving.copies import without_copies
from curator.review.workspace import Workspace
from curator.store import names

# A superseded note is never shown, but whoever finds it is given its successor.
_FINDABLE = SERVED | {State.SUPERSEDED}
FINDABLE_FILTER = " ".join(f"-state:{state}" for state in State if state not in _FINDABLE)
# Other keys are bookkeeping, and may name or quote notes that are not served.
_CONTENT_KEYS = (
    *STATEMENT_KEYS,
    "description",
    "owner",
    "steps",
    "outcome",
    "observed_outcome",
    "lessons_learned",
)
_CONTEXT_KEYS = (*CONTEXT_KEYS, "pattern")


class Gate:
    """Remembers the files that it has read, so make a new one for each question."""

    def __init__(self, space: Workspace) -> None:
        self.space = space
        self.index = space.index
        self._files: dict[str, Page | None] = {}
        self._pages: dict[str, Page] = {}

    def admits(self, note: Note) -> bool:
        """Whether the index and the file, as it reads now, agree that the note is served."""
        file = self._file(note) if note.state in SERVED else None
        return file is not None and file.note.state in SERVED

    def page(self, note: Note) -> Page:
        """A served note, without the proposals and unserved copies that its body holds."""
        file = self._file(note)
        if file is None or not self.admits(note):
            raise NotFound("the note is not served")
        if note.path not in self._pages:
            body = without_copies(
                self.space, file.note, markdown.without_banners(file.body), self._withheld_text
            )
            title = file.note.title
            if title == markdown.first_heading(file.body):  # which may have been a copy's
                title = markdown.first_heading(body) or note.name
            shown = msgspec.structs.replace(file.note, title=title)
            self._pages[note.path] = Page(shown, file.text, body, file.fields, file.version)
        return self._pages[note.path]

    def withholds_part_of(self, note: Note) -> bool:
        file = self._file(note)
        return file is None or file.body != self.page(note).body

    def _file(self, note: Note) -> Page | None:
        if note.path not in self._files:
            try:
                self._files[note.path] = self.space.page(note)
            except Refused:
                self._files[note.path] = None
        return self._files[note.path]

    def _withheld_text(self, note: Note) -> str | None:
        if self.admits(note):
            return None
        file = self._file(note)
        return file.body if file else ""

    def standing_for(self, *notes: Note) -> list[Note]:
        """Those of the notes that are served, and the served successors of the superseded."""
        unique = {note.path: note for note in notes}
        found, seen, pending = [], set(unique), list(unique.values())
        for each in pending:
            if self.admits(each):
                found.append(each)
            elif each.state is State.SUPERSEDED:
                for successor in Neighbourhood(self.index, each).successors():
                    if successor.path not in seen:
                        seen.add(successor.path)
                        pending.append(successor)
        return found

    def find(self, reference: str) -> list[Note]:
        """What stands for a path, id or title. To an agent, any other note does not exist."""
        key = names.key_of(reference)
        candidates = self.index.candidates([key])[key]
        notes = self.index.notes(candidate.path for candidate in candidates)
        standing = {path: self.standing_for(note) for path, note in notes.items()}
        visible = [candidate for candidate in candidates if standing.get(candidate.path)]
        meant = sorted(candidate.path for candidate in names.referred(reference, visible))
        if standing.get(reference):
            meant = [reference]
        found = {note.path: note for path in meant for note in standing[path]}
        if not found:
            raise NotFound(
                f"no served note has the path, id or title {reference!r}. "
                "A proposal is served only once a person approves it"
            )
        if len(meant) > 1 and len(found) > 1:
            raise Refused(f"{reference!r} is ambiguous. Name one by its path: {listed(found, 20)}")
        return list(found.values())

    def is_called(self, note: Note, reference: str) -> bool:
        key = names.key_of(reference)
        own = [each for each in self.index.candidates([key])[key] if each.path == note.path]
        return reference == note.path or bool(names.referred(reference, own))

    def named(self, phrases: list[str], kind: str) -> list[Note]:
        """What stands for the notes of one `type` that have any of these folded names."""
        candidates = self.index.candidates(phrases)
        paths = [candidate.path for phrase in phrases for candidate in candidates[phrase]]
        notes = {path: note for path, note in self.index.notes(paths).items() if note.type == kind}
        return self.standing_for(*(notes[path] for path in paths if path in notes))

    def partners(self, note: Note) -> list[Note]:
        """The served notes that hold as well as this one, each in its own context."""
        others = Neighbourhood(self.index, note).either_way(relations.COEXISTS)
        return list(filter(self.admits, others))

    def served(self, note: Note) -> Served:
        page, partners, now = self.page(note), self.partners(note), self.space.seconds()
        note = page.note
        confidence = effective_confidence(note, now, self.space.settings.bank)
        contexts = (_words(page.fields.get(key)) for key in _CONTEXT_KEYS)
        return Served(
            path=note.path,
            id=note.id or note.path,
            version=page.version,
            title=note.title,
            state=note.state,
            stale=age_of(note, now) == "stale",
            confidence=confidence and round(confidence, 2),
            reviewed=bool(note.reviewed) and not note.changed,
            sources=note.sources,
            applies_to=next(filter(None, contexts), ""),
            review_note=_words(page.fields.get("review_note")) if partners else "",
            coexists_with=tuple(partner.id or partner.path for partner in partners),
            text=_text_of(page),
        )


def _text_of(page: Page) -> str:
    """The title, what the frontmatter states, and the body."""
    title, body = page.note.title, page.body.replace("\r\n", "\n").strip()
    first_line, _, rest = body.partition("\n")
    if markdown.first_heading(first_line) == title:
        body = rest.lstrip("\n")
    values = {key: _words(page.fields.get(key)) for key in _CONTENT_KEYS}
    stated = "\n".join(f"{key}: {text}" for key, text in values.items() if text not in ("", title))
    return "\n\n".join(filter(None, (f"# {title}", stated, body)))


def _words(value: Value) -> str:
    """Any frontmatter value, on one line."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_words(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return "; ".join(map(_words, value))
    return " ".join((value or "").split())
