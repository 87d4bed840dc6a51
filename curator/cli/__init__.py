"""The command line."""

from curator.cli.main import main

__all__ = ["main"]
