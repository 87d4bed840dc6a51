"""A skill's versions: list them, go back to one, or branch off."""

import posixpath
import re

from curator.formats import skilltree
from curator.formats.changeset import Draft
from curator.formats.skill import FILE_NAME
from curator.model.errors import Refused
from curator.model.found import SkillVersion
from curator.model.words import listed
from curator.notes.version import REVIEW_KEYS
from curator.review.decisions.case import Case


def require_skill(draft: Draft) -> None:
    if draft.note.format != "skill":
        raise Refused(f"{draft.note.name} is no skill")


def _text(draft: Draft) -> str:
    """The body as skill-tree keeps it."""
    return draft.body.replace("\r\n", "\n").strip()


def history(draft: Draft) -> list[SkillVersion]:
    """Oldest first. The current version is the file's text, whatever was kept under its number."""
    require_skill(draft)
    current = str(draft.get("version") or "unversioned")
    kept = {
        v.version: v
        for v in skilltree.versions(draft.changes.tree, draft.note.home, draft.note.name)
    }
    found = [
        SkillVersion(
            v.version, v.created_at[:10], v.changelog, str(v.skill.get("instructions", "")), False
        )
        for v in kept.values()
        if v.version != current
    ]
    changelog = kept[current].changelog if current in kept else ""
    found.append(SkillVersion(current, str(draft.get("date") or ""), changelog, _text(draft), True))
    return sorted(found, key=lambda version: skilltree.semver(version.version) or ())


def rollback(case: Case, draft: Draft) -> None:
    """History is kept: the old text becomes a new version."""
    require_skill(draft)
    case.require_in_play(draft)
    wanted, name = case.decision.version, draft.note.name
    kept = skilltree.versions(case.changes.tree, draft.path, name)
    old = next((version.skill for version in kept if version.version == wanted), None)
    if old is None:
        raise Refused(
            f"{name} has no version {wanted}. Kept: "
            f"{listed((v.version for v in kept), 12) or 'none'}"
        )
    case.judge(draft)
    lead = draft.body[: len(draft.body) - len(draft.body.lstrip("\r\n"))]
    if str(old.get("instructions", "")) != _text(draft):
        draft.set_body(f"{lead}{old.get('instructions', '')}\n")
    if old.get("description") and old["description"] != str(draft.get("description")).strip():
        draft.set("description", str(old["description"]))
    if not draft.touched:
        raise Refused(f"{name} reads as version {wanted} already")
    draft.format.amended(draft, "patch", f"Rolled back to {wanted}")


def fork(case: Case, draft: Draft) -> None:
    require_skill(draft)
    case.require_in_play(draft)
    name, folder = case.decision.destination or "", posixpath.dirname(draft.path)
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise Refused(f"{name!r} cannot name a skill: use letters, digits and hyphens")
    unit = posixpath.join(posixpath.dirname(folder), name)
    if case.changes.tree.exists(unit):
        raise Refused(f"{unit} exists already")
    new = case.changes.create(f"{unit}/{FILE_NAME}", draft.text)
    case.changes.copies.append((draft.path, new.path))
    new.remove("parentVersion", "derivedFrom", "supersedes", "loadout", *sorted(REVIEW_KEYS))
    fresh = {"name": name, "version": "1.0.0", "status": "draft", "date": case.changes.today}
    for key, value in fresh.items():
        new.set(key, value, bare=True)
    new.add("derivedFrom", draft.note.name, block=True)
    skilltree.keep_version(new, f"Forked from {draft.note.name}")
    case.concern(new)
    warn_of_siblings(case, draft)


def warn_of_siblings(case: Case, copied: Draft) -> None:
    """A copy of a skill is made without the files that lie beside it."""
    names = case.changes.tree.names_in(copied.format.unit(copied.path))
    if others := [name for name in names if name != FILE_NAME and not name.startswith(".")]:
        case.changes.notice(f"Only {FILE_NAME} is copied, not {listed(others)}.")
