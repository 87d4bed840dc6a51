"""Run one of curator's own modules in a process of its own, joined by pipes.

`multiprocessing` would run a library user's main module a second time.
"""

import os
import subprocess
import sys
from pathlib import Path

_PACKAGE_HOME = Path(__file__).parents[2]
# -P keeps the current folder, often a vault, off the path. This copy of curator goes first on
# it, since another one would keep an index of its own.
_START = (
    "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); import curator; sys.path.pop(0);"
    " runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


def start(module: str, *arguments: str | os.PathLike[str]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, _PACKAGE_HOME, module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
