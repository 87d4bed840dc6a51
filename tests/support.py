"""A real vault in a temporary folder, and the doors to it."""

import json
import shutil
import subprocess
import sys
from datetime import date
from functools import cached_property

import pytest

from curator import Vault
from curator.demo import write_demo

NOW = "2027-01-02T13:00:00Z"
TODAY = date(2027, 1, 2)
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


class Folder:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    @classmethod
    def demo(cls, root):
        write_demo(root, TODAY)
        return cls(root)

    @cached_property
    def vault(self):
        return Vault(self.root)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def note(self, path, body="Some text.\n", **keys):
        """Write a note whose keys' values are given as YAML."""
        head = "".join(f"{key}: {value}\n" for key, value in keys.items())
        return self.write(path, f"---\n{head}---\n{body}")

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def files(self):
        """Every file's bytes and every folder, without curator's and git's own."""
        paths = {path.relative_to(self.root): path for path in self.root.rglob("*")}
        return {
            name.as_posix(): path.read_bytes() if path.is_file() else None
            for name, path in paths.items()
            if name.parts[0] not in (".curator", ".git")
        }

    def run(self, *arguments, stdin=""):
        """The real command, in a process of its own."""
        done = subprocess.run(
            [sys.executable, "-P", "-m", "curator", *arguments],
            cwd=self.root,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def ask(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)
