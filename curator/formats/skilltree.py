"""skill-tree's own files: the versions of a skill, and the loadout."""

import json
import posixpath
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec

from curator.formats.changeset import Changeset, Draft
from curator.formats.surroundings import Remark, Remarks
from curator.formats.tree import Tree
from curator.model.errors import Refused
from curator.notes import values

LOADOUT = ".loadout-state.json"
_HOME = ".skilltree"
_SEMVER = re.compile(r"v?(\d{1,9})(?:\.(\d{1,9}))?(?:\.(\d{1,9}))?(?:[-+][\w.+-]*)?")
Skill = dict[str, Any]  # as skill-tree serialises one


class _LoadoutShape(msgspec.Struct):
    available: list[tuple[str, Skill]] = []
    expanded: list[str] = []
    pending: list[str] = []


class Version(msgspec.Struct, rename="camel"):
    version: str
    skill: Skill
    changelog: str = ""
    created_at: str = ""


def requests(text: str) -> Remarks:
    pending = msgspec.json.decode(text, type=_LoadoutShape).pending
    return dict.fromkeys(pending, Remark())  # being listed is the request


def library_of(tree: Tree, path: str) -> str:
    """The `.skilltree` folder that keeps a skill's versions and cache."""
    return "" if tree.root.name == _HOME else tree.nearest(path, _HOME) or _HOME


def semver(version: str) -> tuple[int, ...] | None:
    match = _SEMVER.fullmatch(version)
    return tuple(int(part or 0) for part in match.groups()) if match else None


def versions(tree: Tree, path: str, skill_id: str) -> list[Version]:
    """A skill's kept versions, oldest first."""
    folder = posixpath.join(library_of(tree, path), ".versions", skill_id)
    found = []
    for name in tree.names_in(folder):
        if name.endswith(".json"):
            try:
                found.append(msgspec.json.decode(tree.read(f"{folder}/{name}") or "", type=Version))
            except ValueError as error:
                raise Refused(f"{folder}/{name} is damaged: {error}") from None
    return sorted(found, key=lambda kept: semver(kept.version) or ())


def serialised(draft: Draft, known: Skill | None = None) -> Skill:
    """The skill as skill-tree holds it, over what `known` has that the file does not say."""
    now, note = _timestamp(draft.changes.now), draft.current()
    skill = {"createdAt": now, "source": {"type": "manual", "importedAt": now}} | (known or {})
    skill |= {
        "id": note.name,
        "name": draft.get("name") or note.name,
        "version": draft.get("version") or "1.0.0",
        "description": str(draft.get("description") or "").strip(),
        "instructions": draft.body.replace("\r\n", "\n").strip(),
        "author": draft.get("author") or "unknown",
        "tags": list(note.tags),
        "updatedAt": now,
        "status": draft.get("status") or "active",
    }
    if draft.get("parentVersion"):
        skill["parentVersion"] = draft.get("parentVersion")
    return skill | {
        key: list(values.texts(draft.get(key)))
        for key in ("derivedFrom", "related")
        if draft.get(key)
    }


def keep_version(draft: Draft, changelog: str = "") -> None:
    """Save the skill as it now reads under its version number."""
    changes, skill = draft.changes, serialised(draft)
    library = library_of(changes.tree, draft.path)
    path = posixpath.join(library, ".versions", skill["id"], f"{skill['version']}.json")
    with suppress(ValueError):
        kept = msgspec.json.decode(changes.read(path) or "", type=Version)
        if all(kept.skill.get(key) == skill[key] for key in ("instructions", "description")):
            return
    record = {
        "skillId": skill["id"],
        "version": skill["version"],
        "skill": skill,
        "changelog": changelog,
        "createdAt": skill["updatedAt"],
        "contentHash": _content_hash(skill["instructions"]),
    }
    changes.write(path, json.dumps(record, indent=2, ensure_ascii=False))


def _content_hash(instructions: str) -> str:
    """skill-tree's hash: Java's string hash, over the UTF-16 of a one-key JSON object."""
    text = msgspec.json.encode({"instructions": instructions}).decode()
    total = 0
    for unit in memoryview(text.encode("utf-16")[2:]).cast("H"):
        total = (total * 31 + unit) & 0xFFFFFFFF
    return f"{min(total, 2**32 - total):x}"


def _timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Loadout:
    """The skills that an agent has been given, has opened, and has asked for."""

    def __init__(self, changes: Changeset, path: str) -> None:
        self._changes, self._path = changes, path
        text = (changes.read(path) or "{}").removeprefix("\ufeff")
        try:
            self._read = msgspec.json.decode(text, type=_LoadoutShape)
        except ValueError as error:
            raise Refused(f"{path} is damaged: {error}") from None
        self._whole = {"source": {"type": "manual"}} if text == "{}" else json.loads(text)
        self.available = dict(self._read.available)
        self.expanded = list(self._read.expanded)  # least recently used first
        self.pending = list(self._read.pending)

    def save(self) -> None:
        expanded = [skill_id for skill_id in self.expanded if skill_id in self.available]
        shape = _LoadoutShape(list(self.available.items()), expanded, self.pending)
        if shape != self._read:
            whole = self._whole | msgspec.structs.asdict(shape)
            whole["updatedAt"] = _timestamp(self._changes.now)
            self._changes.write(self._path, json.dumps(whole, indent=2, ensure_ascii=False))
