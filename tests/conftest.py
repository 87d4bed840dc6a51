import pytest

from tests.support import NOW, Folder


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """Fix all that would differ between machines and runs."""
    for name in ("CURATOR_VAULT", "CURATOR_NLI", "NO_COLOR", "VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CURATOR_NOW", NOW)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "gitconfig").write_text("[user]\nname = operator\nemail = operator@example.org\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))


@pytest.fixture
def folder(tmp_path):
    """An empty vault."""
    return Folder(tmp_path / "vault")


@pytest.fixture
def demo(tmp_path):
    """The sample vault."""
    return Folder.demo(tmp_path / "demo")
