"""The housekeeping that a format's own tool would do. It approves and retires nothing."""

from collections.abc import Callable

from curator.formats.atomic import Atomic
from curator.formats.bank import Bank
from curator.formats.tidying import atomic, bank
from curator.formats.tidying.job import Job
from curator.model.note import Note

# By format: what to do, given all of its notes.
CHORES: dict[str, Callable[[Job, list[Note]], None]] = {
    Bank.name: bank.tidy,
    Atomic.name: atomic.tidy,
}
