"""Vaults that exist only for a while: the demo, and a copy to rehearse on."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

from curator.store.location import cache_folder
from curator.vault.base import Base


class Temporary(Base):
    @classmethod
    @contextmanager
    def temporary(cls, name: str, fill: Callable[[Path], object], **options: Any) -> Iterator[Self]:
        """A vault in a new folder that `fill` makes. The folder and its index go afterwards."""
        with tempfile.TemporaryDirectory(prefix="curator-") as home:
            fill(root := Path(home, name).resolve())
            try:
                with cls(root, auto_refresh=False, **options) as vault:
                    yield vault
            finally:
                shutil.rmtree(cache_folder(root), ignore_errors=True)

    @contextmanager
    def copy(self) -> Iterator[Self]:
        """A temporary copy, on which decisions change nothing that lasts."""
        skipped = shutil.ignore_patterns(".git", "node_modules", ".venv")
        fill = partial(shutil.copytree, self.root, symlinks=True, ignore=skipped)
        with self.temporary(self.root.name or "vault", fill, clock=self.clock) as copy:
            copy.sign_as(self._space.reviewer)
            yield copy

    def sign_as(self, reviewer: str) -> None:
        """Stamp decisions with this name, whatever the settings and git say."""
        self._space.reviewer = reviewer
