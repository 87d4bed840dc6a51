"""Commit to git the files that decisions changed, and nothing else."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from curator.formats.tree import ancestors
from curator.model.plan import Entry
from curator.model.words import counted
from curator.store import git
from curator.store.journal import UNDO

_UNSTAGED = ("ls-files", "--modified", "--deleted", "--others", "--exclude-standard")
_STAGED = ("diff", "--cached", "--name-only", "--no-renames", "--relative")


def commit(root: Path, entries: Sequence[Entry]) -> str | None:
    """Returns a line about the commit, or None if git has nothing to record."""
    entries = _in_effect(entries)
    paths = {path for entry in entries for path in entry.plan.paths}
    if not paths:
        return None
    if unstaged := _listed(root, _UNSTAGED, paths):
        stage = ("update-index", "--add", "--remove", "-z", "--stdin")
        git.run(root, *stage, input=b"\0".join(unstaged) + b"\0")
    if not (staged := _listed(root, _STAGED, paths)):
        return None
    only = ("--only", "--pathspec-from-file=-", "--pathspec-file-nul")
    git.run(root, "commit", "--quiet", "-m", _message(entries), *only, input=b"\0".join(staged))
    name = git.run(root, "rev-parse", "--short", "HEAD").decode().strip()
    return f"Committed {counted(len(staged), 'file')} as {name}."


def _in_effect(entries: Sequence[Entry]) -> list[Entry]:
    """The last word on each decision, unless its entries cancel each other out."""
    balance: Counter[int] = Counter()
    latest = {}
    for entry in sorted(entries, key=lambda entry: entry.id):
        decision = entry.plan.target or entry.id
        balance[decision] += -1 if entry.plan.verb == UNDO else 1
        latest[decision] = entry
    return [entry for decision, entry in latest.items() if balance[decision]]


def _listed(root: Path, command: tuple[str, ...], paths: set[str]) -> list[bytes]:
    """Of the files that a git command lists, those at or below the paths."""
    names = {os.fsdecode(name) for name in git.run(root, *command, "-z").split(b"\0") if name}
    chosen = (name for name in sorted(names) if not paths.isdisjoint((name, *ancestors(name))))
    return list(map(os.fsencode, chosen))


def _message(entries: Sequence[Entry]) -> str:
    summaries = [" ".join(entry.plan.summary.split()) for entry in entries]
    if len(summaries) == 1:
        return f"curator: {summaries[0]}"
    shown = [f"- {summary}" for summary in summaries[:200]]  # the system limits an argument's size
    return "\n".join([f"curator: {counted(len(summaries), 'decision')}", "", *shown])
