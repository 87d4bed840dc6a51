"""One note's file as a format sees it, with values read as their writer meant them."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from curator.formats.surroundings import Surroundings
from curator.formats.tree import ARCHIVE
from curator.model.note import Link, Naming, Problem
from curator.model.relations import layer_of
from curator.notes import values
from curator.notes.document import Document
from curator.notes.markdown import links_in
from curator.notes.spans import canonical
from curator.notes.yaml import Value

T = TypeVar("T")
_INBOX = re.compile(r"[\W\d_]*inbox[\W_]*", re.IGNORECASE)


@lru_cache(maxsize=4096)
def inbox_above(folder: str) -> str | None:
    """The outermost inbox that a folder is, or lies in."""
    names = folder.split("/")
    depth = next((depth for depth, name in enumerate(names, 1) if _INBOX.fullmatch(name)), 0)
    return "/".join(names[:depth]) or None


class Source:
    def __init__(self, path: str, document: Document, surroundings: Surroundings) -> None:
        self.path = self.home = path
        self.document = document
        self.fields = document.fields
        self.body = document.body
        self.surroundings = surroundings
        self.settings = surroundings.settings
        self.problems = list(document.problems)
        if path.startswith(ARCHIVE):
            self.home = self.text("previous_path") or path.removeprefix(ARCHIVE)
        self.folder, _, self.name = self.home.rpartition("/")
        self.inbox = inbox_above(self.folder)
        self.type = self.word("type")

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0]

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        if isinstance(value, str):
            return value.strip()
        return self.document.as_typed(key) if value and self.document.spans else ""

    def first_text(self, *keys: str) -> str:
        for key in keys:
            if key in self.fields and (text := self.text(key)):
                return text
        return ""

    def word(self, key: str) -> str:
        return word_of(self.fields.get(key))

    def texts(self, key: str) -> tuple[str, ...]:
        return values.texts(self.fields[key]) if key in self.fields else ()

    def value(self, key: str, parse: Callable[[str], T]) -> T | None:
        """A key's number or date. One that cannot be read is a problem, and costs only itself."""
        if key not in self.fields or not (text := self.text(key)):
            return None
        try:
            return parse(text)
        except ValueError as error:
            self.report(key, f"{key}: {text[:40]} is ignored because {error}")
            return None

    def first_date(self, *keys: str) -> float | None:
        """A date that no decision rests on, so that another use of its key is no problem."""
        for key in keys:
            if key in self.fields:
                try:
                    return values.moment(self.text(key))
                except ValueError as error:
                    if re.match(r"\d+[/.-]\d+[/.-]\d+", text := self.text(key)):
                        self.report(key, f"{key}: {text[:40]} is ignored because {error}")
        return None

    def report(self, key: str, message: str) -> None:
        problem = Problem(self.document.line_of(key), message)
        if problem not in self.problems:
            self.problems.append(problem)

    def require(self, *keys: str) -> None:
        for key in keys:
            if self.fields.get(canonical(key)) is None:
                self.report(canonical(key), f"the required key {key} is missing")

    def links(self, key: str, relation: str, naming: Naming = Naming.NAME) -> list[Link]:
        """The links for a key whose value is one reference, or a list of them."""
        targets = values.references(self.fields.get(key))
        return [link for target in targets for link in self.link(target, relation, naming)]

    def link(self, target: str, relation: str, naming: Naming, layer: str = "") -> list[Link]:
        if "[" in target and (written := links_in(target, relation)):
            return written
        if "://" in target or target.lower() in ("", "none", "n/a", "-", "false", "true"):
            return []
        line = 1
        if naming is Naming.ID:
            document = self.document
            offset = document.text.find(target, document.start, document.end)
            line = document.text.count("\n", 0, max(offset, 0)) + 1
        return [Link(target, relation, layer or layer_of(relation), naming, line)]


def word_of(value: Value) -> str:
    """A one-word value in lower case, however it is dressed: `Accepted`, `{ accepted }`."""
    if isinstance(value, dict) and len(value) == 1 and None in value.values():
        value = next(iter(value))
    return value.strip(" \n{}“”‘’\"'*_`.").lower() if isinstance(value, str) else ""
