"""Cortex's experiments, knowledge and patterns, numbered within a project."""

import posixpath
import re
from collections import Counter
from typing import ClassVar

import msgspec

from curator.formats import deltas
from curator.formats.changeset import Draft
from curator.formats.plain import Plain
from curator.formats.reading import expiring, hasten
from curator.formats.source import Source, word_of
from curator.formats.spelling import Names
from curator.formats.surroundings import Remark, Remarks, Sidecar
from curator.formats.tree import ARCHIVE, Tree
from curator.model import relations
from curator.model.note import Freshness, Link, Naming, Note, State
from curator.model.time import DAY
from curator.notes import markdown, values

ID = re.compile(r"(?:EXP|K|PAT)-\d+", re.IGNORECASE)
_KEPT_BODY_HEAD = f"---\ntype: {deltas.KEPT_BODY_TYPE}\n---\n"


class _Access(msgspec.Struct):
    file: str


def _access_log(text: str) -> Remarks:
    counts: Counter[str] = Counter()
    for line in text.splitlines():
        try:
            file = msgspec.json.decode(line, type=_Access).file
        except ValueError:
            continue  # the log is appended to while it is read
        if match := ID.match(posixpath.basename(file)):
            counts[match[0]] += 1
    return {note_id: Remark(references=count) for note_id, count in counts.items()}


def _holds_entries(tree: Tree, folder: str) -> bool:
    in_project = re.search(r"(?:^|/)projects/[^/]+/(?:experiments|knowledge|patterns)$", folder)
    return bool(in_project) or any(ID.match(name) for name in tree.names_in(folder))


def _status(draft: Draft) -> tuple[str, str]:
    word, _, named = str(draft.get("status") or "").partition(":")
    return word_of(word), named.strip()


def _is_experiment(note: Note) -> bool:
    return note.name.upper().startswith("EXP")


class Atomic(Plain):
    name = "atomic"
    sidecar = Sidecar("_meta/access-log.jsonl", _access_log)
    live_status = "active"
    relation_keys: ClassVar = Plain.relation_keys | {
        "evidence": (relations.EVIDENCE, Naming.ID),
        "source_experiments": (relations.EVIDENCE, Naming.ID),
    }

    def claims(self, source: Source) -> bool:
        return "project" in source.fields and ID.fullmatch(source.text("id")) is not None

    def generated(self, source: Source) -> bool:
        return source.name == "index.md" and source.surroundings.about(
            source.folder, _holds_entries
        )

    def naming_of(self, target: str) -> Naming:
        return Naming.ID if ID.fullmatch(target) else Naming.NAME

    def declared_state(self, source: Source) -> State | None:
        refined = source.word("status").startswith("refined")
        return State.SUPERSEDED if refined else super().declared_state(source)

    def complete(self, source: Source, note: Note) -> None:
        project = source.text("project")
        note.scope = posixpath.join(note.scope, "project", project) if project else note.scope
        note.domains = note.domains or ((project,) if project else ())
        kind = note.name.upper().partition("-")[0]
        note.type = note.type or {"EXP": "experiment", "PAT": "pattern"}.get(kind, "knowledge")
        source.require("id", "date", "project", "summary", "tags")
        if kind == "PAT":
            source.require("source-experiments")
        # Evidence may also be prose, which promises no note.
        note.links = tuple(
            link
            for link in note.links
            if link.relation != relations.EVIDENCE
            or link.naming != Naming.ID
            or ID.fullmatch(link.target)
        )
        word, _, named = source.text("status").partition(":")
        relation = {
            "refined": relations.SUPERSEDED_BY,
            "invalidated": relations.INVALIDATED_BY,
            "challenged": relations.CHALLENGED_BY,
            "corrected": relations.RELATED,
        }.get(word.lower())
        if relation and named.strip() not in ("", note.id):
            note.links += (Link(named.strip(), relation, relations.layer_of(relation)),)
        self._read_use(source, note)

    def _read_use(self, source: Source, note: Note) -> None:
        log = source.surroundings.remarks(self.sidecar, source.folder)
        if log is None:
            note.references = source.value("refs", values.count) or 0
        else:
            note.references = log.get(note.name, Remark()).references
        days = source.settings.atomic.unused_days
        if _is_experiment(note):
            note.freshness = None  # history does not go stale
        elif source.word("status") == "stale":
            hasten(note, Freshness(0, 0, "its status is stale"))
        elif log is not None and note.created and not (note.references or note.verified):
            stale_at = (note.created // DAY + days + 1) * DAY
            hasten(note, expiring(source, stale_at, f"no agent read it in its first {days} days"))

    def status_key(self, draft: Draft) -> str:
        return "status"

    def set_status(self, draft: Draft, status: str) -> None:
        is_valid = status == self.live_status and _is_experiment(draft.note)
        super().set_status(draft, "valid" if is_valid else status)

    def challenge(self, draft: Draft, cause: str, successor: str | None) -> None:
        self.set_status(draft, f"challenged:{successor or cause}")

    def withdraw_challenge(self, draft: Draft, names: Names) -> None:
        word, named = _status(draft)
        if word == "challenged" and names(named):
            self.set_status(draft, self.live_status)

    def verify(self, draft: Draft) -> None:
        super().verify(draft)
        if _status(draft)[0] == "stale":
            self.set_status(draft, self.live_status)

    def status_for(self, draft: Draft, state: State, by: str | None) -> str:
        if state in (State.SUPERSEDED, State.INVALIDATED):
            return f"{state}:{by or draft.note.name}"
        return "deprecated"

    def retire(self, draft: Draft, state: State, by: str | None, reason: str) -> None:
        super().retire(draft, state, by, reason)
        if state is State.INVALIDATED:
            draft.remove("invalidated_by")  # the status names it
            _entomb(draft, by, reason or "Shown to be false")

    def restore(self, draft: Draft) -> None:
        kept = str(draft.get("previous_body") or "")
        text = draft.changes.read(kept) if kept.startswith(ARCHIVE) else None
        if text and text.startswith(_KEPT_BODY_HEAD):
            draft.set_body(text.removeprefix(_KEPT_BODY_HEAD))
        elif draft.note.state is State.INVALIDATED:
            draft.changes.notice(
                f"No earlier text of {draft.note.name} is kept, so its warning stays."
            )
        draft.remove("invalidated-date", "invalidated-reason", "previous_body")
        super().restore(draft)

    def finish(self, draft: Draft) -> None:
        if draft.changes.tree.exists(posixpath.join(posixpath.dirname(draft.path), "index.md")):
            draft.changes.notice("The folder's index.md shows this only after it is regenerated.")


def _entomb(draft: Draft, by: str | None, reason: str) -> None:
    """Cortex's agents read a body whatever its status, so a warning takes its place."""
    changes, reason = draft.changes, " ".join(reason.split())
    kept = changes.claim(ARCHIVE + draft.note.path)
    changes.write(kept, _KEPT_BODY_HEAD + draft.body)
    changes.copies.append((draft.note.path, kept))
    draft.set("invalidated-date", changes.today)
    draft.set("invalidated-reason", reason)
    draft.set("previous_body", kept)
    heading = [
        draft.body[s.start : s.text_start].rstrip() for s in markdown.sections(draft.body)[:1]
    ]
    warning = (
        f"> WARNING: invalidated{f' by {by}' if by else ''}. Do not rely on this entry. "
        f"Reason: {reason}"
    )
    draft.set_body("\n" + "\n\n".join([*heading, warning]) + "\n")
