import pytest

from curator import Refused, Vault
from curator.tui.app import CuratorApp
from curator.tui.themes import Themes
from tests.support import Folder


@pytest.fixture
def config():
    return Folder(Vault.config_folder())


async def test_every_shipped_theme_draws_and_they_all_differ(demo, app_on, config):
    pictures = set()
    names = Themes(config.root).names()
    async with app_on(demo, screen="proposals") as screen:
        for name in names:
            await screen.press("ctrl+t", f"type:{name}", "enter", "home")
            assert screen.app.look.name == name
            pictures.add(screen.svg)
    assert len(pictures) == len(names) == 5


async def test_a_users_theme_changes_only_what_it_names(folder, app_on, config):
    config.write("themes/mine.toml", '[colors]\naccent = "#123456"\n')
    config.write("config.toml", 'theme = "mine"\n')
    async with app_on(folder) as screen:
        assert "#123456" in screen.svg
        assert "#14171f" in screen.svg


async def test_a_remapped_key_decides_and_shows_in_the_footer(folder, app_on, config):
    config.write("config.toml", '[keys]\napprove = "r, ctrl+y"\n')
    folder.write("inbox/a.md", "Text.")
    async with app_on(folder) as screen:
        assert " r approve" in screen.text
        await screen.press("a")
        assert not screen.app.entries
        await screen.press("r")
    assert folder.vault.note("a.md").state == "live"


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        (
            "config.toml",
            'theme = "ligth"',
            "config.toml: theme: there is no theme 'ligth'. Did you mean 'light'",
        ),
        (
            "config.toml",
            '[keys]\naprove = "a"',
            "config.toml: keys.aprove: .* Did you mean 'approve'",
        ),
        (
            "config.toml",
            '[keys]\napprove = "entr"',
            "keys.approve: there is no key 'entr'. Did you mean 'enter'",
        ),
        (
            "config.toml",
            '[keys]\napprove = "w"\nreject = "w"',
            "keys.reject: w is given to approve",
        ),
        (
            "themes/dark.toml",
            '[colors]\nacent = "red"',
            "dark.toml: .*colors.acent. Did you mean 'accent'",
        ),
        (
            "themes/dark.toml",
            '[colors]\naccent = "bleu"',
            "dark.toml: colors.accent: .* Did you mean 'blue'",
        ),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_nearest_name(folder, config, file, text, said):
    config.write(file, text)
    with pytest.raises(Refused, match=said):
        CuratorApp(folder.vault)
