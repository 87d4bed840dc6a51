"""Every decision, in every format: it has its effect, keeps the format, and is undone exactly."""

import pytest

from curator.formats.registry import FORMATS
from curator.model.errors import Refused
from tests.undoing import items, keys, undone_afterwards

# Each format's path and keys for note number {n}, and its word for a live note.
SHAPES = {
    "plain": ("docs/note-{n}.md", "title: Note {n}", "accepted"),
    "bank": (
        "memory/knowledge/observations/k-{n}.md",
        "id: k-{n}\ntype: observation\nconfidence: 0.8\nupdated: 2026-12-01T09:00:00Z",
        "active",
    ),
    "typed": ("⚙️ Meta/Facts/fact-{n}.md", "type: fact\nclaim: Claim {n}", "active"),
    "atomic": (
        "context/projects/kiln/knowledge/K-00{n}.md",
        "id: K-00{n}\ndate: 2026-12-01\nproject: kiln\nsummary: Entry {n}\ntags: [fire]",
        "active",
    ),
    "skill": (".skilltree/skills/skill-{n}/SKILL.md", "name: skill-{n}\nversion: 1.0.0", "active"),
    "okf": ("bundle/table-{n}.md", "type: Table\ngenerated: {{by: bot, at: 2026-12-01}}", "stable"),
}
BODIES = ["Bisque firing takes a night.", "Glaze is stirred with a stick.", "Clay keeps in bags."]
COMMENT = "# kept as it is"


class Shelf:
    """Writes notes of one format."""

    def __init__(self, folder, name, newline):
        self.folder, self.format, self.newline = folder, name, newline

    def add(self, number, status=None, **more):
        path, head, live = SHAPES[self.format]
        lines = [head.format(n=number), COMMENT, f"status: {status or live}"]
        lines += (f"{key}: {value}" for key, value in more.items())
        text = "\n".join(["---", *lines, "---", BODIES[number - 1], ""])
        return self.folder.write(path.format(n=number), text.replace("\n", self.newline))

    def note(self, path):
        """The note that was written at `path`, wherever it is now."""
        moved = not (self.folder.root / path).exists()
        page = self.folder.vault.page(f"archive/{path}" if moved else path)
        assert (page.note.format, page.note.problems) == (self.format, ())
        assert COMMENT + self.newline in page.text
        assert page.text.count(self.newline) == page.text.count("\n")
        return page.note


@pytest.fixture(params=SHAPES)
def shelf(request, folder):
    return Shelf(folder, request.param, "\n")


def test_every_format_is_covered():
    assert SHAPES.keys() == FORMATS.keys()


def test_approve_and_reject(shelf, folder):
    wanted, unwanted = shelf.add(1, "draft"), shelf.add(2, "draft")
    assert items(folder) == [("note", wanted), ("note", unwanted)]
    with undone_afterwards(folder) as vault:
        vault.approve(wanted, reason="Checked")
        vault.reject(unwanted)
        assert (shelf.note(wanted).state, shelf.note(unwanted).state) == ("live", "rejected")
        assert keys(folder, wanted).items() >= {
            ("status", SHAPES[shelf.format][2]),
            ("reviewed", "2027-01-02"),
            ("reviewed_by", "operator"),
            ("review_note", "Checked"),
        }
        assert items(folder) == []
        vault.restore(shelf.note(unwanted).path)
        assert items(folder) == [("note", unwanted)]
        assert keys(folder, unwanted)["status"] == "draft"


RETIREMENTS = {
    "superseded": lambda vault, old, new: vault.supersede(old, by=new),
    "archived": lambda vault, old, new: vault.archive(old),
    "invalidated": lambda vault, old, new: vault.invalidate(old, by=new, reason="Measured"),
}


@pytest.mark.parametrize("state", RETIREMENTS)
def test_retire_and_restore(shelf, folder, state):
    shelf.newline = "\r\n" if state == "invalidated" else "\n"
    old, new = shelf.add(1), shelf.add(2)
    before = folder.vault.page(old)
    with undone_afterwards(folder) as vault:
        RETIREMENTS[state](vault, old, new)
        assert (shelf.note(old).state, shelf.note(new).state) == (state, "live")
        assert (shelf.note(old).path != old) == FORMATS[shelf.format].ignores_status
        assert items(folder) == []

        vault.restore(shelf.note(old).path)
        after = vault.page(old)
        assert (after.note.state, after.body) == ("live", before.body)
        assert {k: v for k, v in after.fields.items() if "reviewed" not in k} == before.fields
        assert vault.links(new) == []
        assert items(folder) == []


@pytest.mark.parametrize("verb", ["coexist", "dismiss"])
def test_keep_both(shelf, folder, verb):
    first = shelf.add(1)
    second = shelf.add(2, contradicts=first)
    assert items(folder) == [("contradiction", first, second)]
    with undone_afterwards(folder) as vault:
        getattr(vault, verb)(first, second)
        relation = {"coexist": "coexists-with", "dismiss": "distinct-from"}[verb]
        for path, other in ((first, second), (second, first)):
            assert shelf.note(path).state == "live"
            assert (relation, other) in [(e.relation, e.path) for e in vault.links(path)]
        assert items(folder) == []


def test_merge(shelf, folder):
    keeper, twin = shelf.add(1), shelf.add(2, entities="[kiln]", seen_in="[run-4]")
    with undone_afterwards(folder) as vault:
        vault.merge(twin, into=keeper)
        assert shelf.note(twin).state == "superseded"
        assert shelf.note(keeper).entities == ("kiln",)
        assert "run-4" in shelf.note(keeper).origins


def test_snooze_and_verify(shelf, folder):
    path = shelf.add(1, last_verified="2026-01-01", freshness_days=30)
    assert items(folder) == [("stale", path)]
    with undone_afterwards(folder) as vault:
        before = keys(folder, path)
        vault.snooze(path)
        assert keys(folder, path) == before | {"review_after": "2027-01-09"}
        assert items(folder) == []
        vault.verify(path)
        assert vault.age(shelf.note(path)) == "fresh"
        assert items(folder, everything=True) == []


def test_a_dependant_is_challenged_without_a_stamp(shelf, folder):
    base = shelf.add(1)
    dependant = shelf.add(2, depends_on=base)
    with undone_afterwards(folder) as vault:
        assert vault.archive(base).plan.further == (dependant,)
        assert (shelf.note(dependant).state, shelf.note(dependant).reviewed) == ("challenged", None)
        [item] = vault.queue()
        assert item.reason == f"rests on {shelf.note(base).name} (archived)"
        vault.approve(item)
        assert shelf.note(dependant).state == "live"
        assert items(folder) == []


def test_a_decision_that_does_not_apply_writes_nothing(shelf, folder):
    path = shelf.add(1)
    before = folder.files()
    for decide in (folder.vault.approve, folder.vault.reject, folder.vault.restore):
        with pytest.raises(Refused, match="live"):
            decide(path)
    assert folder.files() == before
