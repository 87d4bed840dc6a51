"""A Claude Code PreToolUse hook. It runs before every write, so it imports the vault late."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from curator.model.words import visible

PASS, FAILED, BLOCK = 0, 1, 2  # Claude Code goes on after 1, and tells the user
_NOTE_ENDINGS = (".md", ".markdown")


def run_hook(folder: str | None) -> int:
    try:
        write = _write_to_markdown(json.loads(sys.stdin.buffer.read()))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        print("curator: stdin is not a PreToolUse payload for Write or Edit", file=sys.stderr)
        return FAILED
    if write is None:
        return PASS
    from curator.vault import Vault

    file, before, after = write
    objections = Vault(folder).objections(file, before, after)
    for objection in objections:
        print(visible(f"curator: {file}: {objection}"), file=sys.stderr)
    return BLOCK if objections else PASS


def _write_to_markdown(payload: dict[str, Any]) -> tuple[Path, str, str] | None:
    """The file, its text now, and its text after the tool has run."""
    if payload["tool_name"] not in ("Write", "Edit"):
        return None
    given = payload["tool_input"]
    file = Path(os.path.realpath(Path(payload.get("cwd") or "", given["file_path"]).expanduser()))
    if file.suffix.lower() not in _NOTE_ENDINGS:
        return None
    before = (
        _with_plain_line_ends(file.read_bytes().decode(errors="replace")) if file.is_file() else ""
    )
    if payload["tool_name"] == "Write":
        return file, before, _with_plain_line_ends(given["content"])
    old, new = map(_with_plain_line_ends, (given["old_string"], given["new_string"]))
    if old not in before:
        return None  # the tool refuses that itself
    return file, before, before.replace(old, new, -1 if given.get("replace_all") else 1)


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").encode(errors="replace").decode()
