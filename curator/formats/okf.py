"""Open Knowledge Format 0.2."""

import posixpath
import re
from contextlib import suppress
from datetime import timedelta
from itertools import islice

from curator.formats.changeset import Draft
from curator.formats.plain import Plain
from curator.formats.reading import expiring, hasten
from curator.formats.source import Source, word_of
from curator.formats.tree import Tree
from curator.model.errors import Refused
from curator.model.note import Naming, Note
from curator.notes import values

_MARK = re.compile(r"^(?:generated|verified|stale_after|okf_version):", re.MULTILINE)
_PERSON = "human:"


def _is_bundle(tree: Tree, folder: str) -> bool:
    """Whether the first few notes in and below a folder, or else beside it, include an OKF one."""
    for top in dict.fromkeys((folder, posixpath.dirname(folder))):
        for path in islice(tree.notes_below(top), 8):
            with suppress(Refused):
                if _MARK.search((tree.read(path) or "").partition("\n---")[0]):
                    return True
        if any(
            posixpath.basename(path) not in ("index.md", "log.md") for path in tree.notes_below(top)
        ):
            break
    return False


class Okf(Plain):
    name = "okf"
    live_status = "stable"
    retired_status = "deprecated"

    def claims(self, source: Source) -> bool:
        fields = source.fields
        return "type" in fields and (
            "generated" in fields or "verified" in fields or "stale_after" in fields
        )

    def generated(self, source: Source) -> bool:
        reserved = source.name in ("index.md", "log.md")
        return reserved and source.surroundings.about(source.folder, _is_bundle)

    def complete(self, source: Source, note: Note) -> None:
        with suppress(ValueError):
            note.created = note.created or values.moment(
                values.text_in(source.fields.get("generated"), "at")
            )
        for check in values.mappings(source.fields.get("verified")):
            with suppress(ValueError):
                by, at = values.text_in(check, "by"), values.moment(values.text_in(check, "at"))
                note.verified = max(note.verified or 0, at)
                if by.startswith(_PERSON) and at >= (note.reviewed or 0):
                    note.reviewed, note.reviewed_by = at, by.removeprefix(_PERSON)
        cited = values.mappings(source.fields.get("sources"))
        note.sources = max(note.sources, len(cited))
        for resource in (values.text_in(entry, "resource") for entry in cited):
            if resource.endswith(".md"):
                note.links += tuple(source.link(resource, "cites", Naming.PATH))
        if stale_at := source.value("stale_after", values.moment):
            hasten(note, expiring(source, stale_at, "its stale_after has passed"))

    def status_key(self, draft: Draft) -> str:
        return (
            "status"
            if word_of(draft.get("status")) == self.live_status
            else super().status_key(draft)
        )

    def restart_clock(self, draft: Draft) -> None:
        _sign(draft)
        super().restart_clock(draft)

    def verify(self, draft: Draft) -> None:
        changes = draft.changes
        _sign(draft)
        if draft.has("stale_after"):
            draft.set(
                "stale_after", changes.now + timedelta(changes.settings.freshness.default_days)
            )
        if draft.get("last_verified"):
            draft.set("last_verified", changes.today)


def _sign(draft: Draft) -> None:
    if not values.mappings(draft.get("verified")):
        draft.remove("verified")  # a bare `true` cannot stand in a list of checks
    draft.add("verified", {"by": _PERSON + draft.changes.reviewer, "at": draft.changes.now})
