"""What agents are given."""

from curator.vault.proposing import Proposing


class Serving(Proposing):
    pass
