"""The graph, the figures, and the past."""

from curator.vault.looking import Looking


class Exploring(Looking):
    pass
