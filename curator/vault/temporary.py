"""Vaults that exist only for a while: the demo, and a copy to rehearse on."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self

from curator.store.location import cache_folder
from curator.vault.base import Base


class Temporary(Base):
    @classmethod
    @contextmanager
    def temporary(cls, name: str, fill: Callable[[Path], object]) -> Iterator[Self]:
        """A vault in a new folder that `fill` makes. The folder and its index go afterwards."""
        with tempfile.TemporaryDirectory(prefix="curator-") as home:
            fill(root := Path(home, name).resolve())
            try:
                with cls(root, auto_refresh=False) as vault:
                    yield vault
            finally:
                shutil.rmtree(cache_folder(root), ignore_errors=True)

    def copy(self) -> AbstractContextManager[Self]:
        """A temporary copy, on which decisions change nothing that lasts."""
        skipped = shutil.ignore_patterns(".git", "node_modules", ".venv")
        return self.temporary(
            self.root.name or "vault",
            lambda root: shutil.copytree(self.root, root, symlinks=True, ignore=skipped),
        )
