"""The public library. The command line, the app and the agents' door all go through it."""

from curator.vault.deciding import Deciding
from curator.vault.exploring import Exploring
from curator.vault.serving import Serving
from curator.vault.temporary import Temporary


class Vault(Deciding, Exploring, Serving, Temporary):
    """A folder of notes.

    Each call answers from the files as they are then. With `auto_refresh=False` the caller
    takes that over, with `refresh` or `follow`, and calls cost no look at the disk.
    """
