"""Notes as people and models write them read as they were meant, and can still be decided."""

from datetime import UTC, datetime

import pytest
from ruamel.yaml import YAML

from curator.formats.registry import Reader
from curator.formats.tree import Tree
from curator.model.errors import Refused
from curator.model.settings import Settings
from curator.notes.editor import Editor
from tests.undoing import undone_afterwards


def waiting(lines):
    return f"---\n{lines}\nstatus: proposed\n---\nText.\n"


@pytest.fixture
def read(tmp_path):
    return lambda text: Reader(Tree(tmp_path), Settings()).page("note.md", text).note


def assert_workable(text):
    """Approving it touches only the status, and its repair gives what a strict parser takes."""
    editor = Editor(text)
    fields = editor.document.fields
    editor.set("status", "accepted")
    editor.set("reviewed_by", "Ann")
    later = iter(editor.text.splitlines(keepends=True))
    assert all("status" in line.lower() or line in later for line in text.splitlines(True))

    editor = Editor(text)
    editor.repair()
    assert editor.document.fields == fields
    assert editor.document.problems == []
    assert isinstance(YAML(typ="base").load(editor.document.block), dict)
    assert editor.text.removeprefix("\ufeff").startswith("---")


AS_TYPED = [
    "Lift: who holds the key",
    "Ends with a colon:",
    "Door fixed under order #7 today",
    "#1 rule of the yard",
    "C# and F# builds",
    "@mara owns the forklift",
    "`make all` is slow",
    "*Never* skip the count",
    "**Stock**: weekly",
    "& then some",
    "&co ships on Friday",
    "!urgent call back",
    "%d is the wrong format",
    "> 5 pallets need a permit",
    "| is a pipe",
    "- and a dash",
    "? who knows",
    "[draft] loading plan",
    "[draft]",
    "{name} is a placeholder",
    '"Soon" is not a date',
    "'one' and 'other'",
    "'Tis the season",
    "Left --- right",
    "Colour \x1b[1m codes",
    "2.50",
    "007",
    "12:30",
    "no",
    "1e3",
    "True",
]
SPELLED = [
    ("title: 'It's level'", "It's level"),
    ('title: "She said "stop" twice"', 'She said "stop" twice'),
    ('title: "D:\\Users\\yard"', "D:\\Users\\yard"),
    ('title: "never closed', "never closed"),
    ("title: Ramp # ask Jo", "Ramp"),
    ("title: Order #7: late # ask Jo", "Order #7: late"),
    ("title:\tRamp", "Ramp"),
    ("title: Ramp\t# ask Jo", "Ramp"),
    ("title\xa0: Ramp", "Ramp"),
    ("title:Ramp", "Ramp"),
    ("title：Ramp", "Ramp"),
    ("title:\xa0Ramp", "Ramp"),
    ("title : Ramp", "Ramp"),
    ("TITLE: Ramp", "Ramp"),
    ("title: A ramp that\nwraps", "A ramp that wraps"),
    ("title: One part.\n\nAnother part.", "One part. Another part."),
    ("title: |\nnot indented", "not indented"),
    ("title: Ramp\ntitle: Ramp", "Ramp"),
    ("id: r\n  title: Ramp", "Ramp"),
    ("id: r\n\ttitle: Ramp", "Ramp"),
    (" title: Ramp", "Ramp"),
    ("tags:\n  - a\n  title: Ramp", "Ramp"),
    ("created: {{date}}\ntitle: Ramp", "Ramp"),
]


@pytest.mark.parametrize(("lines", "title"), [(f"title: {t}", t) for t in AS_TYPED] + SPELLED)
def test_free_text(read, lines, title):
    note = read(waiting(lines))
    assert (note.title, note.state) == (title, "proposed")
    assert_workable(waiting(lines))


@pytest.mark.parametrize(
    "value",
    [
        " oak, ash",
        " oak; ash",
        " oak，ash",
        " #oak #ash",
        " [#oak, #ash]",
        " [oak, ash",
        " [oak,, ash]",
        " [oak], [ash]",
        " {oak, ash}",
        " (oak, ash)",
        ' "oak", "ash"',
        ' "[oak, ash]"',
        " [“oak”, “ash”]",
        " - oak - ash",
        "\n- oak\n- ash",
        "\n\t- oak\n\t- ash",
        "\n  -oak\n  -ash",
        "\n  * oak\n  * ash",
        "\n  - oak\n - ash",
        "\n  - #oak\n  - #ash",
    ],
)
def test_lists(read, value):
    text = waiting(f"tags:{value}")
    assert read(text).tags == ("oak", "ash")
    assert_workable(text)
    editor = Editor(text)
    editor.add("tags", "elm")
    assert read(editor.text).tags == ("oak", "ash", "elm")


def test_list_items_stay_as_typed(read):
    assert read(waiting("tags: [off, 010, 1.50, area: north]")).tags == (
        *("off", "010", "1.50"),
        "area: north",
    )


@pytest.mark.parametrize(
    "lines",
    [
        "related: [[Dock]], [[Yard, north]]",
        "related: [[Dock]] and [[Yard, north|the yard]]",
        "related: [[[Dock#Gate]], [[Yard, north]]]",
        "related:\n  - [[Dock]]\n  - [[Yard, north]]",
        'up: [[Dock]]\nnext: "[[Yard, north]]"',
        "links:\n  - target: Dock\n  relation: uses\n  - target: Yard, north",
        "links:\n  - Target: Dock\n  - Target: Yard, north",
    ],
)
def test_links(read, lines):
    assert [link.target for link in read(waiting(lines)).links] == ["Dock", "Yard, north"]
    assert_workable(waiting(lines))


@pytest.mark.parametrize(
    "value",
    [
        ".75",
        "0,75",
        '"0.75"',
        "75%",
        "75 percent",
        "3/4",
        "7.5e-1",
        "~0.75",
        "0.75 (high)",
        "“0.75”",
    ],
)
def test_confidence(read, value):
    note = read(waiting(f"confidence: {value}"))
    assert (note.confidence, note.problems) == (0.75, ())


@pytest.mark.parametrize(
    "value",
    [
        "2026-5-17",
        "2026/05/17",
        "20260517",
        "17/05/2026",
        "05/17/2026",
        "17.5.2026",
        "17 May 2026",
        "May 17th, 2026",
        "Sun, 17 May 2026 00:00:00 GMT",
        "2026-05-17T02:00:00+02:00",
        "2026–05–17",
        "2026年5月17日",
        "[[2026-05-17]]",
        "2026-05-17 (by Jo)",
    ],
)
def test_dates(read, value):
    note = read(waiting(f"last_verified: {value}"))
    assert (note.verified, note.problems) == (datetime(2026, 5, 17, tzinfo=UTC).timestamp(), ())


@pytest.mark.parametrize("value", ['"14"', "14.0", "14 days", "14d", "2 weeks", "P14D", "+14"])
def test_days(read, value):
    note = read(waiting(f"lastVerified: 2026-05-17\nFreshness-Days: {value}"))
    assert note.freshness.stale_at == datetime(2026, 6, 1, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("last_verified: 05/06/2026", "ambiguous"),
        ("last_verified: Fri 05.06.2026", "ambiguous"),
        ("last_verified: 05 06 2026", "ambiguous"),
        ("last_verified: 17/05/26", "ambiguous"),
        ("last_verified: 2026-04-31", "no date"),
        ("last_verified: May 2026", "not a whole date"),
        ("confidence: 75", "out of range"),
        ("confidence: high", "not a number"),
        ("freshness_days: -3", "not a number of days"),
        ("source:\n  a: 1\n b: [", "not valid YAML"),
        ("// a remark", "belongs to no key"),
    ],
)
def test_one_bad_value_costs_only_itself(read, lines, cause):
    note = read(waiting(f"title: Ramp\n{lines}"))
    assert (note.title, note.state) == ("Ramp", "proposed")
    assert (note.verified, note.confidence) == (None, None)
    [problem] = note.problems
    assert problem.line == 3
    assert cause in problem.message


@pytest.mark.parametrize(
    "value", ["DRAFT", "“draft”", "**draft**", "_draft_", "#draft", "draft\t# for now", "\n  draft"]
)
def test_a_dressed_status(read, value):
    text = f"---\nstatus: {value}\n---\n"
    assert read(text).state == "proposed"
    editor = Editor(text)
    editor.set("status", "accepted")
    assert (read(editor.text).state, editor.document.problems) == ("live", [])


def test_a_stray_line_does_not_join_the_status(read):
    note = read("---\nstatus: proposed\nask Jo first\n---\n")
    assert (note.state, [problem.line for problem in note.problems]) == ("proposed", [3])


KEYS = "title: Ramp\nstatus: proposed\n"
WRAPPINGS = {
    "crlf": f"---\n{KEYS}---\nText.\n".replace("\n", "\r\n"),
    "lone cr": f"---\n{KEYS}---\nText.\n".replace("\n", "\r"),
    "mixed line ends": f"---\r\n{KEYS}---\nText.\r\n",
    "bom": f"\ufeff---\n{KEYS}---\nText.\n",
    "two boms": f"\ufeff\ufeff---\n{KEYS}---\nText.\n",
    "blank lines first": f"\n \n---\n{KEYS}---\nText.\n",
    "comment first": f"<!-- lint: off -->\n---\n{KEYS}---\nText.\n",
    "spaces after the rules": f"--- \n{KEYS}---  \nText.\n",
    "long rules": f"-----\n{KEYS}-----\nText.\n",
    "dots": f"---\n{KEYS}...\nText.\n",
    "no opening rule": f"{KEYS}---\nText.\n",
    "rules in a fence": f"```yaml\n---\n{KEYS}---\n```\nText.\n",
    "rules in a tilde fence": f"~~~ yaml\n---\n{KEYS}---\n~~~\nText.\n",
    "a fence in the rules": f"---\n```yaml\n{KEYS}```\n---\nText.\n",
    "a fence for rules": f"```yml\n{KEYS}```\nText.\n",
    "all in a fence": f"```markdown\n---\n{KEYS}---\nText.\n```\n",
    "indented": "---\n  title: Ramp\n  status: proposed\n---\nText.\n",
    "comments": f"---\n# whose?\n{KEYS}\n# end\n---\nText.\n",
    "rules in the body": f"---\n{KEYS}---\nText.\n\n---\nstatus: archived\n---\n",
}


@pytest.mark.parametrize("text", WRAPPINGS.values(), ids=WRAPPINGS)
def test_frontmatter_is_found(folder, text):
    assert_workable(text)
    folder.write("note.md", text)
    assert (folder.vault.note("Ramp").path, folder.vault.note("Ramp").state) == (
        "note.md",
        "proposed",
    )
    with undone_afterwards(folder) as vault:
        vault.approve("Ramp")
        assert vault.note("Ramp").state == "live"
        assert ("\n" in folder.read("note.md")) == ("\n" in text)


def test_repair_moves_a_comment_below_the_frontmatter():
    editor = Editor(WRAPPINGS["comment first"])
    editor.repair()
    assert editor.text == f"---\n{KEYS}---\n<!-- lint: off -->\nText.\n"


def test_frontmatter_indented_with_tabs(read):
    text = "---\n\ttitle: Ramp\n\towner: Jo\n\tstatus: proposed\n---\n"
    assert (read(text).title, read(text).state) == ("Ramp", "proposed")
    editor = Editor(text)
    editor.set("status", "accepted")
    editor.repair()
    assert editor.text == "---\ntitle: Ramp\nowner: Jo\nstatus: accepted\n---\n"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("", "note"),
        ("---\nA thought between two rules.\n---\n", "note"),
        ("```yaml\nretries: 3\n```\n# Config\n", "Config"),
        ("#\xa0Ramp\n", "Ramp"),
        ("Ramp\n====\n\n## Slope\n", "Ramp"),
        ("<!--\n# hidden\n-->\n# The `ramp`\n", "The `ramp`"),
        ("# Ramp\n\n---\n\nstatus: rejected\n\n---\n", "Ramp"),
    ],
)
def test_notes_without_frontmatter(read, text, title):
    note = read(text)
    assert (note.title, note.state, note.problems) == (title, "live", ())


AMBIGUOUS = [
    (b"---\nstatus: draft\nid: a\nstatus: active\n---\n", 4, "repeated"),
    (b"---\nstatus: draft\nStatus: active\n---\n", 3, "repeated"),
    (b"---\nstatus: draft\n\nIt never closes.\n", 1, "closing"),
    (b"---\nid: a\n**Status**: draft\n---\n", 3, "not valid YAML"),
    (b"---\n\nstatus: draft\n", 1, "closing"),
    (b"---\nstatus: draft\n\nProse, then a rule.\n\n---\n", 1, "closing"),
    (b"---\n<<<<<<< ours\nid: a\n=======\nid: b\n>>>>>>> main\n---\n", 2, "merge"),
    (b"---\nid: a\n=======\nstatus: draft\n---\n", 3, "merge"),
    (b"# A\n<<<<<<< ours\none\n=======\ntwo\n>>>>>>> main\n", 2, "merge"),
    ("---\nstatus: draft\ntitle: Façade\n---\n".encode("latin-1"), 3, "UTF-8"),
    ("---\nstatus: draft\n---\n".encode("utf-16"), 1, "UTF-8"),
    (b"---\na: " + b"[" * 5000 + b"]" * 5000 + b"\n---\n", 1, "nests deeper"),
]


@pytest.mark.parametrize(("content", "line", "cause"), AMBIGUOUS, ids=[c for *_, c in AMBIGUOUS])
def test_nothing_ambiguous_is_guessed(folder, content, line, cause):
    folder.write("note.md", content)
    [fault] = folder.vault.problems()
    assert (folder.vault.note("note.md").state, fault.line) == ("unreadable", line)
    assert cause in fault.message
    with pytest.raises(Refused, match=cause):
        folder.vault.approve("note.md")
    assert folder.files() == {"note.md": content}
