"""Check that whatever a test decides can be taken back to the byte."""

from contextlib import contextmanager


@contextmanager
def undone_afterwards(folder):
    """Yield the vault; then undo each decision made meanwhile, and compare every file."""
    before, earlier = folder.files(), len(folder.vault.log(None))
    yield folder.vault
    decisions = len(folder.vault.log(None)) - earlier
    assert decisions, "nothing was decided"
    for _ in range(decisions):
        folder.vault.undo()
    assert folder.files() == before


def items(folder, queue=None, **options):
    """A queue as sorted `(kind, path, ...)` tuples."""
    return sorted((item.kind, *item.notes) for item in folder.vault.queue(queue, **options))


def item_of(folder, kind):
    [item] = [item for item in folder.vault.queue() if item.kind == kind]
    return item


def keys(folder, reference):
    return folder.vault.page(reference).fields
