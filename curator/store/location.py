"""Where a vault starts, and where curator keeps its own files for it."""

import hashlib
import os
from pathlib import Path

import platformdirs

from curator.formats.tree import minimem_serves
from curator.model.errors import Refused

OWN_FOLDER = ".curator"


def find_root(given: str | os.PathLike[str] | None) -> Path:
    given = given or os.environ.get("CURATOR_VAULT")
    if not given:
        here = Path.cwd()
        given = next((up for up in (here, *here.parents) if (up / OWN_FOLDER).is_dir()), here)
    root = Path(os.path.realpath(Path(given).expanduser()))
    if not root.is_dir():
        cause = "is a file, not a folder" if root.exists() else "does not exist"
        raise Refused(
            f"{given} {cause}. Name the folder that holds your notes, or try: curator demo"
        )
    return root.parent if _is_served(root) else root


def _is_served(folder: Path) -> bool:
    """Whether a tool serves all that is in this folder, so that the archive must lie beside it."""
    holds_skills = folder.name == "skills" and folder.parent.name in (".claude", ".skilltree")
    return holds_skills or minimem_serves(folder)


def cache_folder(root: Path) -> Path:
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    return platformdirs.user_cache_path("curator", appauthor=False) / name


def config_folder() -> Path:
    return platformdirs.user_config_path("curator", appauthor=False)
