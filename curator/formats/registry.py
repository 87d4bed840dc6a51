"""The known formats, and reading a file as the first that fits."""

import posixpath
import re

from curator.formats.atomic import Atomic
from curator.formats.bank import Bank
from curator.formats.okf import Okf
from curator.formats.plain import Plain
from curator.formats.skill import Skill
from curator.formats.source import Source
from curator.formats.surroundings import Surroundings
from curator.formats.tree import ARCHIVE, Tree, ancestors
from curator.formats.typed import Typed
from curator.model.note import Note, Page, Problem, State
from curator.model.settings import Settings
from curator.notes.document import Document, parse
from curator.notes.limits import Unreadable
from curator.notes.version import version_of

FORMATS: dict[str, Plain] = {
    format.name: format for format in (Skill(), Atomic(), Bank(), Typed(), Okf(), Plain())
}
SIDECARS = {name: format.sidecar for name, format in FORMATS.items() if format.sidecar}
_PLACEHOLDER = re.compile(r"\{\{|<%|: *[\"']?(?:\{[^}:]*[ |][^}]*\}|<[^>]+>|YYYY)")
_MAY_BE_GENERATED = ("index.md", "log.md", "MEMORY.md", "RESOLVER.md", "Decision Log")


def unreadable(path: str, message: str, line: int = 1) -> Note:
    return Note(
        path=path,
        home=path.removeprefix(ARCHIVE),
        title=path.rpartition("/")[2].removesuffix(".md"),
        format=Plain.name,
        state=State.UNREADABLE,
        own_state=State.UNREADABLE,
        problems=(Problem(line, message),),
    )


def _is_template(name: str, text: str) -> bool:
    head = text.partition("\n---")[0] if text.lstrip("\ufeff").startswith("---") else ""
    # A note about templates may hold one stray placeholder, but has a title and status of its own.
    filled_in = all(re.search(rf"(?im)^{key}: +[\"']?\w", head) for key in ("title", "status"))
    is_about_one = filled_in and not name.lower().endswith("template.md")
    return bool(_PLACEHOLDER.search(head)) and not is_about_one


class Reader:
    """Reads notes. It remembers what it sees around them, so make a new one for each job."""

    def __init__(self, tree: Tree, settings: Settings) -> None:
        self.surroundings = Surroundings(tree, settings)
        self._folder_formats = {
            posixpath.normpath(folder).strip("/").removeprefix("./").rstrip("."): name
            for folder, name in settings.formats.items()
        }

    def format_named(self, name: str) -> Plain:
        return FORMATS[name]

    def note(self, path: str, document: Document) -> Note:
        source = Source(path, document, self.surroundings)
        return self._format_of(source).read(source)

    def page(self, path: str, text: str) -> Page:
        try:
            document = parse(text)
        except Unreadable as error:
            return Page(unreadable(path, str(error), error.line), text, text, {}, "")
        note = self.note(path, document)
        return Page(note, text, document.body, document.fields, version_of(document))

    def is_knowledge(self, path: str, text: str) -> bool:
        """False for a template, and for a file that another tool generates."""
        name = path.rpartition("/")[2]
        if "template" in name.lower() and _is_template(name, text):
            return False
        if name.startswith(_MAY_BE_GENERATED):
            source = Source(path, Document(text, 0), self.surroundings)
            return not any(format.generated(source) for format in FORMATS.values())
        return True

    def _format_of(self, source: Source) -> Plain:
        if "review_format" in source.fields and source.word("review_format") in FORMATS:
            return FORMATS[source.word("review_format")]
        if self._folder_formats:
            for folder in ancestors(source.home):
                if folder in self._folder_formats:
                    return FORMATS[self._folder_formats[folder]]
        return next(format for format in FORMATS.values() if format.claims(source))
