"""Check, take and take back the steps of a plan."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress

from curator.formats.tree import Tree
from curator.model.errors import Changed, Refused
from curator.model.plan import DropCache, Folder, Move, Step, Write
from curator.store import files

# A journal may come from anywhere, so it can only touch the kinds of file that decisions do.
_NOTE = r".*\.(?i:md|markdown)"
_WRITABLE = re.compile(
    rf"{_NOTE}|(?:.*/)?(?:\.gitignore|\.loadout-state\.json|\.versions/.+\.json)", re.S
)


def check_allowed(tree: Tree, steps: Sequence[Step]) -> None:
    for step in steps:
        file = tree.locate(step.path)
        match step:
            case Write():
                allowed = bool(_WRITABLE.fullmatch(step.path))
            case Move(path, to):
                ends = (file, tree.locate(to))
                is_skill = any((end / "SKILL.md").exists() for end in ends)
                is_note = all(re.fullmatch(_NOTE, name, re.S) for name in (path, to))
                allowed = bool(path and to) and (
                    is_skill or is_note or not any(map(os.path.exists, ends))
                )
            case DropCache():
                allowed = file.parts[-2:] == (".skilltree", ".cache")
            case Folder():
                allowed = bool(step.path)
        if not allowed:
            raise Refused(f"{step.path} is not something that curator changes")


def check(tree: Tree, steps: Sequence[Step]) -> None:
    """Refuse unless each step would find what it expects, after the steps before it."""
    check_allowed(tree, steps)
    came_from: dict[str, str] = {}
    vacated: set[str] = set()
    for step in steps:
        if isinstance(step, Write):
            folder, _, name = step.path.rpartition("/")
            now_at = came_from.get(step.path) or (
                f"{came_from[folder]}/{name}" if folder in came_from else step.path
            )
            found = None if now_at in vacated and now_at == step.path else tree.read(now_at)
            if found != step.before:
                raise Changed(now_at, step.before, found)
            file = tree.locate(now_at)
            if found is not None and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
                raise Refused(f"{now_at} is read-only, so nothing was written")
        elif isinstance(step, Move):
            if not tree.exists(step.path):
                raise Changed(step.path, None, None)
            if tree.exists(step.to) and step.to not in vacated:
                raise Changed(step.to, None, "")
            came_from[step.to] = step.path
            vacated.add(step.path)


def take(tree: Tree, step: Step) -> None:
    file = tree.locate(step.path)
    try:
        match step:
            case Write(_, None, str(after)):
                file.parent.mkdir(parents=True, exist_ok=True)
                files.create(file, after.encode())
            case Write(_, str(before), None):
                files.delete(file, before.encode())
            case Write(_, str(before), str(after)):
                files.replace(file, before.encode(), after.encode())
            case Move(_, to):
                tree.locate(to).parent.mkdir(parents=True, exist_ok=True)
                files.move(file, tree.locate(to))
            case Folder(_, True):
                file.mkdir(parents=True, exist_ok=True)
            case Folder(_, False):
                with suppress(OSError):  # something else has come to live there
                    file.rmdir()
            case DropCache() if file.exists():
                shutil.rmtree(file)
    except files.Overtaken:
        if isinstance(step, Write):
            raise Changed(step.path, step.before, tree.read(step.path)) from None
        raise Changed(getattr(step, "to", step.path), None, "") from None


def take_back(tree: Tree, steps: Sequence[Step]) -> list[str]:
    """Reverse whichever steps were taken. Returns the files that someone else has changed since."""
    left = []
    for step in reversed(steps):
        if isinstance(step, Write):
            with suppress(FileNotFoundError, NotADirectoryError):
                files.scratch_for(tree.locate(step.path)).unlink()
            found = tree.read(step.path)
            if found != step.after:
                left += [step.path] * (found != step.before)
                continue
        elif isinstance(step, Move) and (tree.exists(step.path) or not tree.exists(step.to)):
            left += [step.to] * tree.exists(step.to)
            continue
        try:
            take(tree, step.reversed())
        except Changed as overtaken:
            left.append(overtaken.path)
    return left
