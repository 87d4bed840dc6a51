"""Playbooks: Agent Skills, as skill-tree and Claude Code keep them."""

import posixpath
import re
from typing import ClassVar

from curator.formats import skilltree
from curator.formats.changeset import Draft
from curator.formats.plain import Plain
from curator.formats.source import Source, word_of
from curator.formats.surroundings import Sidecar
from curator.formats.tree import ARCHIVE
from curator.model import relations
from curator.model.decision import BUMPS
from curator.model.errors import Refused
from curator.model.note import SERVED, Naming, Note, Signal
from curator.notes.editor import Editor

FILE_NAME = "SKILL.md"


class Skill(Plain):
    name = "skill"
    sidecar = Sidecar(skilltree.LOADOUT, skilltree.requests)
    live_status = "active"
    retired_status = "deprecated"
    ignores_status = True
    block_lists = True
    relation_keys: ClassVar = Plain.relation_keys | dict.fromkeys(
        ("requires", "dependencies"), (relations.DEPENDS_ON, Naming.NAME)
    )

    def claims(self, source: Source) -> bool:
        return source.name == FILE_NAME

    def title(self, source: Source) -> str:
        return source.first_text("title", "name") or _id_of(source)

    def complete(self, source: Source, note: Note) -> None:
        note.id, note.id_line = _id_of(source), 0
        note.type = "skill"
        note.reason = note.reason or " ".join(source.text("description").split())
        remarks = source.surroundings.remarks(self.sidecar, source.folder)
        if remarks and note.id in remarks:
            note.signals += (Signal("skill-request", "an agent asks to load it"),)

    def unit(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        return folder if name == FILE_NAME and folder not in ("", "archive") else path

    def status_key(self, draft: Draft) -> str:
        return "status"

    def set_status(self, draft: Draft, status: str) -> None:
        draft.set("status", status, bare=True)
        draft.remove("review_status")

    def approve(self, draft: Draft) -> Draft:
        draft.set("date", draft.changes.today)
        return super().approve(draft)

    def amended(self, draft: Draft, bump: str, reason: str) -> None:
        old = Draft(draft.changes, draft.note, draft.original or draft.text)
        if not (current := skilltree.semver(str(old.get("version")))):
            return
        if bump not in BUMPS:
            raise Refused(f"{bump!r} is none of {', '.join(BUMPS)}")
        kept = skilltree.versions(draft.changes.tree, draft.path, draft.note.name)
        latest = max([current, *(skilltree.semver(version.version) or () for version in kept)])
        place = BUMPS.index(bump)
        skilltree.keep_version(old)
        number = (*latest[:place], latest[place] + 1, 0, 0)[:3]
        draft.set("version", ".".join(map(str, number)), bare=True)
        draft.set("parentVersion", old.get("version"), bare=True)
        draft.set("date", draft.changes.today)
        skilltree.keep_version(draft, reason)

    def answer_request(self, draft: Draft, *, granted: bool) -> None:
        loadout, skill_id = _loadout_of(draft), draft.note.name
        if granted and draft.note.state not in SERVED:
            raise Refused(f"{skill_id} is {draft.note.state}; approve the skill itself first")
        draft.set("loadout", "granted" if granted else "denied")
        loadout.pending = [pending for pending in loadout.pending if pending != skill_id]
        if granted:
            loadout.available[skill_id] = skilltree.serialised(draft)
        loadout.save()

    def finish(self, draft: Draft) -> None:
        changes, skill_id = draft.changes, draft.note.name
        if draft.stamped and word_of(draft.get("status")) == self.live_status:
            draft.set("status", self.live_status, bare=True)  # skill-tree reads no other spelling
        library = skilltree.library_of(changes.tree, draft.note.home)
        if changes.tree.exists(library):
            changes.caches.add(posixpath.join(library, ".cache"))
        loadout = _loadout_of(draft)
        if draft.path.startswith(ARCHIVE):
            loadout.available.pop(skill_id, None)
            loadout.pending = [pending for pending in loadout.pending if pending != skill_id]
        elif copy := loadout.available.get(skill_id):
            fresh = skilltree.serialised(draft, copy)
            if fresh | {"updatedAt": ""} != copy | {"updatedAt": ""}:
                loadout.available[skill_id] = fresh
        loadout.save()
        if draft.newline != "\n":
            changes.notice(f"skill-tree does not see the frontmatter of {draft.path}: it has CRLF")


def _id_of(source: Source) -> str:
    if source.name != FILE_NAME:
        return source.stem
    return posixpath.basename(source.folder) or source.surroundings.tree.root.name


def _loadout_of(draft: Draft) -> skilltree.Loadout:
    path = draft.changes.tree.nearest(draft.note.home, skilltree.LOADOUT)
    return skilltree.Loadout(draft.changes, path or skilltree.LOADOUT)


def missed_gates(text: str) -> list[str]:
    """What a playbook should have and this one seems to lack. Advice, never a bar."""
    skill = Editor(text)
    everything = f"{skill.get('description') or ''}\n{skill.body}"
    gates = {
        "a trigger (when to use it)": r"(?i)\b(?:when|trigger|use (?:\w+ )?(?:for|if|to)\b)",
        "steps": r"(?m)^\s*(?:\d+[.)]|[-*+]|#+ Step) ",
        "a way to verify the result": r"(?i)\b(?:verif|check|confirm|expect|validat|done when)",
    }
    return [gate for gate, sign in gates.items() if not re.search(sign, everything)]
