"""The shortcuts that make indexing fast agree with the libraries that they stand in for."""

from unittest import mock
from urllib.parse import unquote

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from curator.notes import document, markdown, spans, yaml

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

scalars = st.one_of(
    st.sampled_from(
        "0123 1.10 1e3 0x1F 0o7 +1 -0 .5 5. 1_000 _0 a: .inf .NaN True false no ~ null 2026-03-04 "
        "10:00 2026-03-04T10:00:00Z 0.00001 12345678901234567890 'q' \"q\\n\" a:b é".split()
    ),
    st.text("019.-+exE_:", min_size=1, max_size=6),
    st.text("ab1 .,/()'+%-", min_size=1, max_size=6),
)
SHAPES = ["k: {}", "k: [{}, {}]", "k:\n  - {}\n  - {}", "k:\n  a: {}\n  b: {}", "k: {{a: {}}}"]


@seeded
@given(st.sampled_from(SHAPES), scalars, scalars)
def test_the_native_parser_reads_what_ruamel_reads(shape, one, other):
    text = shape.format(one, other)
    try:
        expected = yaml.load_by_events(text + "\n", {})
    except yaml.Invalid:
        return
    assert yaml.load(text + "\n") == expected
    assert spans.read(text, None).value == expected["k"]


LINES = [
    *(f"{key}: {{}}" for key in ("id", "id", "confidence", "tags", "true", "Title")),
    *("links:", "tags: [{}, {}]", "note: '{}", "more: {}'", "text: |", 'said: "{}', "x: [{},"),
    *("  - {}", "- {}", "  a: {}", "    b: {}", " status: {}", "  {}", "  {}]", "-x: {}", ""),
]
lines = st.builds(str.format, st.sampled_from(LINES), *[scalars | st.just("“a”, b: c")] * 2)


@settings(seeded, max_examples=1500)
@given(st.lists(lines, min_size=1, max_size=4))
def test_an_ordinary_block_reads_as_its_spans_do(lines):
    text = "\n".join(["---", "type: fact", *lines, "---", ""])
    if spans.read_whole(text[4:-4]) is None:
        return
    whole = document.parse(text)
    with mock.patch.object(spans, "read_whole", return_value=None):
        cut = document.parse(text)
    assert (whole.fields, whole.problems) == (cut.fields, cut.problems)
    assert list(map(whole.line_of, cut.fields)) == list(map(cut.line_of, cut.fields))
    assert whole.spans == cut.spans


def test_a_usual_block_takes_the_short_way():
    block = "id: k-1\nconfidence: 0.80\ntags: [rye]\nlinks:\n  - target: k-2\n"
    assert spans.read_whole(block) == {
        "id": "k-1",
        "confidence": "0.80",
        "tags": ["rye"],
        "links": [{"target": "k-2"}],
    }


inline = st.lists(
    st.sampled_from(
        [
            "words",
            "[a](one.md)",
            "[b](dir/two%20words.md#part)",
            "[c](<three four.md>)",
            '[d](five.md "title")',
            "[e](six(1).md)",
            "[f](https://example.org/seven.md)",
            "[g](#here)",
            "![h](eight.png)",
            "`[i](code.md)`",
            "``a ` [j](code.md)``",
            "**[k](nine.md)**",
            "\\[l\\](escaped.md)",
            "[brackets] (alone)",
        ]
    ),
    min_size=1,
    max_size=3,
).map(" ".join)
BLOCKS = [
    "{}",
    "# {}",
    "> {}",
    "- {0}\n    - {0}",
    "```\n{}\n```",
    "~~~md\n{}\n~~~",
    "````\n```\n{}\n```\n````",
    "> ```\n> {}\n> ```",
    "1. step\n   ```\n   {}\n   ```",
    "Code:\n\n    {}",
]
bodies = st.lists(st.builds(str.format, st.sampled_from(BLOCKS), inline), max_size=4)


def parsed_links(body):
    tokens = (child for token in MarkdownIt().parse(body) for child in token.children or ())
    urls = (token.attrGet("href") or token.attrGet("src") for token in tokens)
    paths = (unquote(url.partition("#")[0]) for url in urls if url and "://" not in url)
    return [path for path in paths if path]


@seeded
@given(bodies.map("\n\n".join), st.sampled_from(["\n", "\r\n"]))
def test_the_link_scan_finds_what_markdown_it_finds(body, newline):
    body = body.replace("\n", newline)
    assert [link.target for link in markdown.body_links(body)] == parsed_links(body)


def test_wikilinks_and_reference_links():
    body = "[[A#part|alias]] ![[B]] | [[C\\|cell]] | `[[code]]` [[#here]] [d]\n\n[d]: d.md\n"
    assert [link.target for link in markdown.body_links(body)] == ["A", "B", "C", "d.md"]
