"""How large a note may be. Past a limit, that one file is refused."""

NOTE_BYTES = 10 * 1024 * 1024
FRONTMATTER_CHARACTERS = 256 * 1024
NESTING = 64
FAULTS = 100  # in one frontmatter
EXPANDED_VALUES = 300_000  # what aliases may unfold one key to


class Unreadable(Exception):
    """What the note means cannot be told, so nothing is guessed."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line
