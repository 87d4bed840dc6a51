"""Any Markdown: Obsidian vaults, decision records, agent memory folders. The others build on it."""

from curator.formats.reading import Reading
from curator.formats.spelling import Spelling


class Plain(Reading, Spelling):
    """The defaults, as they are."""
