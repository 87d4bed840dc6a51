"""An edit changes only the lines that it means to."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from curator.model.errors import Refused
from curator.notes.document import parse
from curator.notes.editor import Editor
from curator.notes.limits import Unreadable

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def edited(lines, edit):
    editor = Editor(f"---\n{lines}\n---\nText.\n")
    edit(editor)
    return editor.document.block.removesuffix("\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("k: old   # why", "k: new   # why"),
        ("k: 'old'", "k: 'new'"),
        ('K: "old"', 'K: "new"'),
        ("k:", "k: new"),
        ("k: # why", "k: new # why"),
        ("k: |\n  old\n  text\n# next\nz: 1", "k: new\n# next\nz: 1"),
        ("z: 1", "z: 1\nk: new"),
    ],
)
def test_set_keeps_the_style(before, after):
    assert edited(before, lambda editor: editor.set("k", "new")) == after


def test_a_bare_value_stands_alone_on_its_line():
    lines = edited('k: "old" # why', lambda editor: editor.set("k", "new", bare=True))
    assert lines == "# why\nk: new"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tags: [a] # why", "tags: [a, b] # why"),
        ('tags: ["a"]', 'tags: ["a", "b"]'),
        ("tags:\n- a", "tags:\n- a\n- b"),
        ("tags:\n    - 'a' # why", "tags:\n    - 'a' # why\n    - 'b'"),
        ("tags: [\n  a\n]", "tags: [\n  a,\n  b\n]"),
        ("tags: z, a", "tags: z, a, b"),
    ],
)
def test_a_list_grows_and_shrinks_in_its_own_style(before, after):
    assert edited(before, lambda editor: editor.add("tags", "b")) == after
    assert edited(after, lambda editor: editor.discard("tags", lambda tag: tag == "b")) == before


def test_references_on_one_line_are_edited_one_by_one():
    line = "supersedes: one, two"
    assert edited(line, lambda e: e.add("supersedes", "a.md")) == "supersedes: [one, two, a.md]"
    assert edited(line, lambda e: e.discard("supersedes", "one".__eq__)) == "supersedes: two"


def test_an_edit_that_would_reach_another_key_is_refused():
    with pytest.raises(Refused, match="would alter more"):
        edited("tags: &all [a]\ntopics: *all", lambda editor: editor.add("tags", "b"))


VALUES = [
    " plain",
    " 'single' # why",
    ' "double"',
    " 1.10",
    "",
    " [a, 'b']",
    "\n  - a\n  - b",
    "\n- a # why",
    "\n  inner: 1\n  more: [2]",
    " |\n  two\n\n  lines",
    " >-\n  folded",
    " {a: 1}",
]
KEY_NAMES = ["alpha", "beta", "gamma", "delta"]
entries = st.dictionaries(
    st.sampled_from(KEY_NAMES),
    st.tuples(st.sampled_from(["", "# above\n", "\n"]), st.sampled_from(VALUES)),
    min_size=1,
)
texts = st.text(max_size=12) | st.text("a1 :#-'\"[]{},&*!|>\\\n.", max_size=8)


@seeded
@given(entries, st.sampled_from(KEY_NAMES), texts | st.lists(texts, max_size=3), st.booleans())
def test_set_touches_one_key_and_a_strict_parser_agrees(entries, key, value, crlf):
    newline = "\r\n" if crlf else "\n"
    lines = {k: f"{above}{k}:{v}\n".replace("\n", newline) for k, (above, v) in entries.items()}
    block = "".join(lines.values())
    editor = Editor(f"---{newline}{block}---{newline}Text.")

    editor.set(key, value)

    strict = YAML(typ="safe", pure=True).load
    assert strict(editor.document.block) == strict(block) | {key: value}
    assert all(text in editor.text for name, text in lines.items() if name != key)
    assert editor.text.count("\r\n") == (editor.text.count("\n") if crlf else 0)
    assert editor.body == "Text."


@seeded
@given(entries, texts)
def test_removing_a_new_key_gives_the_same_bytes(entries, value):
    text = "---\n" + "".join(f"{above}{k}:{v}\n" for k, (above, v) in entries.items()) + "---\n"
    editor = Editor(text)
    editor.set("added", value)
    editor.remove("added")
    assert editor.text == text


PIECES = [
    *("status", "tags", "title", "a", "0.5", "é", "---", "...", "```", "[[x]]", "&a", "*a", "!t"),
    *(": ", ": ", ":", "\n", "\n", "\n  ", "\n- ", "\n\t", "\r\n", "\r", "\x85", " ", " #", "? "),
    *"[]{},'\"|>-\\",
    *("\nstatus: ", "\ntags: ", "\ntitle: "),
]


@settings(seeded, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_frontmatter_is_edited_exactly_or_refused(noise):
    text = f"---\nid: a\n{noise}\n---\nText.\n"
    try:
        before = parse(text)
    except Unreadable:
        return
    edges = [edge for span in before.spans for edge in (span.start, span.end)]
    assert edges == sorted(edges)
    for key, edit in (
        ("status", lambda editor: editor.set("status", "active", bare=True)),
        ("title", lambda editor: editor.set("title", "New: one")),
        ("tags", lambda editor: editor.add("tags", "new")),
        ("tags", lambda editor: editor.discard("tags", lambda tag: tag == "a")),
        ("title", lambda editor: editor.remove("title")),
        ("", Editor.repair),
    ):
        editor = Editor(text)
        with suppress(Refused):
            edit(editor)
        after = parse(editor.text)
        assert after.fields | {key: None} == before.fields | {key: None}
        assert after.body == before.body
