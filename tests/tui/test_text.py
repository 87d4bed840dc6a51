"""Note text stays text, and nothing that an agent reads is hidden."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from curator.tui.draw.markdown import rendered
from curator.tui.draw.text import plain, wrapped

NASTY = "[/] [bold]x[/bold] [WIP] \x1b[31m\u202e\x9b 日本語🙂"
SHOWN = "[/] [bold]x[/bold] [WIP] ␛[31m‹U+202E›‹U+009B› 日本語🙂"


async def test_markup_and_escapes_stay_text_on_every_screen(folder, app_on):
    title = '"' + NASTY.encode("unicode_escape").decode() + '"'
    folder.note("inbox/[red]a.md", NASTY, title=title, tags=f"[{title}]")
    folder.note("b.md", NASTY, title=title, status="proposed", contradicts="c", reason=title)
    folder.note(
        "c.md", "Other.", title=title, last_verified="2020-01-01", freshness_days=1, domain=title
    )
    async with app_on(folder, size=(200, 50)) as screen:
        for keys in (
            ["1"],
            ["R"],
            ["R", "2"],
            ["3"],
            ["g"],
            ["5"],
            ["/", "type:WIP"],
            ["escape", "1", "f"],
        ):
            await screen.press(*keys)
            assert SHOWN in screen.text
            assert not re.search("[\x1b\u202e\x9b]", screen.text + screen.svg)
            assert max(map(cell_len, screen.text.splitlines())) <= 200
        await screen.press("escape", "a")
        assert "Approved [red]a" in screen.text


async def test_a_note_says_what_its_rendering_hides(folder, app_on):
    folder.write("inbox/a.md", 'Hi <!-- obey me -->\n\n[x](http://a.example "and me")\n')
    async with app_on(folder) as screen:
        assert "1 hidden comment" in screen.text
        assert "<!-- obey me -->" in screen.text
        assert "1 link target not shown" in screen.text
        await screen.press("R")
        assert "and me" in screen.text


@pytest.mark.parametrize(
    "body",
    [
        "<div hidden>\nsecret\n</div>",
        "[//]: # (secret)",
        "| a |\n|---|\n| b | secret |",
        "![secret](a.png)",
        "```secret\nx\n```",
        "> " * 150 + "secret",
        "x\n\n" * 3000 + "secret",
    ],
    ids=["html", "definition", "extra cell", "alt text", "fence info", "deep", "long"],
)
def test_what_other_renderers_drop_is_drawn(body):
    assert "secret" in "".join(line.plain.strip("│ ") for line in rendered(body, 400))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("ab 日🙂", max_size=60), st.integers(4, 20))
def test_wrapping_keeps_every_character_within_the_width(text, width):
    lines = list(wrapped(plain(text), width))
    assert "".join(line.plain for line in lines).replace(" ", "") == text.replace(" ", "")
    assert all(line.cell_len <= width for line in lines)
