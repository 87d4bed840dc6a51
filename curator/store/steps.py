"""Check, take and take back the steps of a plan."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress

from curator.formats.skill import FILE_NAME as SKILL_FILE
from curator.formats.tree import Tree, ancestors
from curator.model.errors import Changed, Refused
from curator.model.plan import DropCache, Folder, Move, Step, Write
from curator.store import files

# A journal may come from anywhere, so it can only touch the kinds of file that decisions do.
_NOTE = re.compile(r".*\.(?i:md|markdown)", re.DOTALL)
_OTHER_WRITABLE = re.compile(
    r"(?:.*/)?(?:\.gitignore|\.loadout-state\.json|\.versions/.+\.json)", re.DOTALL
)


class Busy(Refused):
    """Another program has a step's file open for writing."""


def check_allowed(tree: Tree, steps: Sequence[Step]) -> None:
    for step in steps:
        if not _is_allowed(tree, step):
            raise Refused(f"{step.path} is not something that curator changes")


def _is_allowed(tree: Tree, step: Step) -> bool:
    file = tree.locate(step.path)
    match step:
        case Write(path):
            return bool(_NOTE.fullmatch(path) or _OTHER_WRITABLE.fullmatch(path))
        case Move(path, to):
            ends = [end for end in (file, tree.locate(to)) if end.exists()]
            is_note = _NOTE.fullmatch(path) and _NOTE.fullmatch(to)
            is_skill = any((end / SKILL_FILE).exists() for end in ends)
            return bool(path and to and (is_note or is_skill or not ends))
        case DropCache():
            return file.parts[-2:] == (".skilltree", ".cache")
        case Folder(path):
            return bool(path)


def check(tree: Tree, steps: Sequence[Step]) -> None:
    """Refuse unless each step would find what it expects, after the steps before it."""
    check_allowed(tree, steps)
    came_from: dict[str, str] = {}
    vacated: set[str] = set()
    for step in steps:
        if isinstance(step, Write):
            path = _before_moves(step.path, came_from)
            found = None if path == step.path and path in vacated else tree.read(path)
            if found != step.before:
                raise Changed(path, step.before, found)
        elif isinstance(step, Move):
            if not tree.exists(step.path):
                raise Changed(step.path, None, None)
            if tree.exists(step.to) and step.to not in vacated:
                raise Changed(step.to, None, "")
            came_from[step.to] = step.path
            vacated.add(step.path)
    paths = [step.path for step in steps if isinstance(step, Write | Move)] + list(came_from)
    check_writable(tree, paths)


def _before_moves(path: str, came_from: dict[str, str]) -> str:
    """Where a file is until it, or a folder above it, is moved to `path`."""
    for moved in (path, *ancestors(path)):
        if moved in came_from:
            return came_from[moved] + path.removeprefix(moved)
    return path


def check_writable(tree: Tree, paths: Sequence[str]) -> None:
    """A file marked read-only is respected, although a rename, or root, could replace it."""
    folders = [next(filter(tree.exists, ancestors(path)), "") for path in paths]
    for path in filter(tree.exists, dict.fromkeys([*paths, *folders])):
        file = tree.locate(path)
        if not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
            raise Refused(f"{path or 'the vault'} is read-only, so nothing was written")


def take(tree: Tree, step: Step) -> None:
    """Raises `Changed` or `Busy` only where the step has had no effect."""
    check_allowed(tree, [step])  # again: earlier steps may have made what it would move
    file = tree.locate(step.path)
    try:
        match step:
            case Write(_, None, str(after)):
                file.parent.mkdir(parents=True, exist_ok=True)
                files.create(file, after.encode(), locked=True)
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
            case DropCache():
                with suppress(FileNotFoundError):
                    shutil.rmtree(file)
    except FileNotFoundError:
        raise Changed(step.path, None, None) from None
    except files.InUse:
        raise Busy(
            f"another program has {step.path} open for writing, so nothing was written"
        ) from None
    except files.Overtaken:
        if isinstance(step, Move):
            raise Changed(step.to, None, "") from None
        seen = step.before if isinstance(step, Write) else None
        raise Changed(step.path, seen, tree.read(step.path)) from None


def take_back(tree: Tree, steps: Sequence[Step]) -> list[str]:
    """Reverse whichever steps were taken. Returns the files that someone else has changed since.

    It goes by what it finds, so it can itself be interrupted and run again.
    """
    left = []
    for step in reversed(_reached(tree, steps)):
        try:
            if way_back := _way_back(tree, step):
                take(tree, way_back)
        except Changed as overtaken:
            left.append(overtaken.path)
        except Busy:
            left.append(step.path)
    for step in steps:
        if isinstance(step, DropCache):
            with suppress(OSError):  # if that is what failed, it must not block the way back
                take(tree, step)
    return list(dict.fromkeys(left))


def _reached(tree: Tree, steps: Sequence[Step]) -> Sequence[Step]:
    """The steps before the first move that has plainly not been made."""
    for number, step in enumerate(steps):
        if isinstance(step, Move) and tree.exists(step.path) and not tree.exists(step.to):
            return steps[:number]
    return steps


def _way_back(tree: Tree, step: Step) -> Step | None:
    """The step that reverses this one, or None if it was not taken."""
    match step:
        case Write():
            return _unwrite(tree, step)
        case Move(_, to):
            return step.reversed() if tree.exists(to) else None
        case Folder():
            return step.reversed()
        case DropCache():
            return None


def _unwrite(tree: Tree, write: Write) -> Write | None:
    path, before, after = write.path, write.before, write.after
    texts = (text.encode() for text in (before, after) if text is not None)
    files.clear_scratch(tree.locate(path), *texts)
    found = tree.read(path)
    if found == before:
        return None
    if found == after:
        return write.reversed()
    # Decisions mostly change frontmatter, and agents the text below. Their edit can stay.
    if before and after and found:
        old, new = _through_last_change(before, after)
        if found.startswith(old) != found.startswith(new):
            return Write(path, found, old + found[len(new) :]) if found.startswith(new) else None
    raise Changed(path, after, found)


def _through_last_change(before: str, after: str) -> tuple[str, str]:
    """Both texts, up to and including the first of the lines that they end with in common."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    context = ""
    while old and new and old[-1] == new[-1]:
        context, _ = old.pop(), new.pop()
    return "".join(old) + context, "".join(new) + context
