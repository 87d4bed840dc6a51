from contextlib import ExitStack, closing

import pytest

from curator.model.claims import Passage
from curator.review.detect import Detector


class Notes:
    """A detector that takes note bodies, or whole passages, by path."""

    def __init__(self, detector):
        self.detector = detector
        self.paths = set()

    def write(self, notes, removed=()):
        self.paths.update(notes)
        passages = (
            note if isinstance(note, Passage) else Passage(path, "", (), note)
            for path, note in notes.items()
        )
        affected = self.detector.update(passages, removed, lambda done, total: None)
        self.detector.confirm()
        return affected

    def visible(self):
        return [found for found in self.detector.findings(self.paths) if found.kind != "possible"]

    def kinds(self):
        return {(found.first, found.second): found.kind for found in self.visible()}


@pytest.fixture
def open_notes(tmp_path):
    with ExitStack() as stack:

        def open_notes(name="conflicts.sqlite", **options):
            return Notes(stack.enter_context(closing(Detector(tmp_path / name, **options))))

        yield open_notes


@pytest.fixture
def notes(open_notes):
    return open_notes()
