"""The real minimem and skill-tree, installed once into pytest's cache folder."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

PACKAGES = ("minimem@0.1.3", "skill-tree@0.3.0")
READERS = Path(__file__).with_name("readers.mjs")


def node_22(home):
    """The prefix of a Node 22: the one on PATH, or else conda-forge's."""
    if node := shutil.which("node"):
        version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
        if version.startswith("v22."):
            return Path(node).resolve().parent.parent
    prefix = home / "node"
    if not (prefix / "bin/node").exists():
        if not shutil.which("micromamba"):
            pytest.fail("the interop tests need Node 22 or micromamba on PATH")
        create = ["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, "nodejs=22"], check=True)
    return prefix


@pytest.fixture(scope="session")
def reader(pytestconfig):
    """Calls a function of readers.mjs, in a process of its own as an agent's tool would be."""
    home = pytestconfig.cache.mkdir("interop")
    prefix = node_22(home)
    environment = os.environ | {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "npm_config_nodedir": str(prefix),  # better-sqlite3 is compiled against these headers
    }
    if not (home / "package-lock.json").exists():
        install = ["npm", "install", "--prefix", home, "--no-audit", "--no-fund", *PACKAGES]
        subprocess.run(install, env=environment, check=True)
    script = shutil.copy(READERS, home)

    def call(*arguments):
        done = subprocess.run(
            ["node", script, *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return call
