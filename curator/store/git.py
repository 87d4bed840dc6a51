"""Ask git. Only a commit, which the user must turn on, lets the repository run a program."""

import getpass
import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from curator.model.errors import Refused

_HARMLESS = (
    "core.fsmonitor=false",
    "log.showSignature=false",
    "core.quotePath=false",
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # a partial clone would otherwise run its remote's helper
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}


def run(root: Path, *arguments: str, input: bytes = b"") -> bytes:
    options = [part for setting in _HARMLESS for part in ("-c", setting)]
    try:
        done = subprocess.run(
            ["git", "--no-pager", "--literal-pathspecs", *options, *arguments],
            cwd=root,
            input=input,
            capture_output=True,
            env=os.environ | _ENVIRONMENT,
        )
    except OSError:
        raise Refused("git is not installed") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise Refused(
            f"{root} is not in a git repository" if "not a git repo" in said else f"git: {said}"
        )
    return done.stdout


def user_name(root: Path) -> str:
    """git's name for the operator, else their login."""
    try:
        name = run(root, "config", "user.name").decode(errors="replace").strip()
    except Refused:
        name = ""
    try:
        return name or getpass.getuser()
    except (KeyError, OSError):
        return "operator"


def ignored(root: Path, paths: Collection[str]) -> set[str]:
    """Those of the paths that git ignores. They need not exist."""
    asked = b"".join(os.fsencode(f"./{path}\0") for path in paths)
    try:
        listing = run(root, "--no-literal-pathspecs", "check-ignore", "-z", "--stdin", input=asked)
    except Refused:  # also how git says that it ignores none
        return set()
    return {os.fsdecode(name).removeprefix("./") for name in listing.split(b"\0") if name}
