import shutil

import pytest

from tests.support import NOW, Folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    """Only Python is required to run the tests, so one that runs git is skipped without it."""
    report = yield
    error = call.excinfo and call.excinfo.value
    if isinstance(error, FileNotFoundError) and error.filename == "git" and not shutil.which("git"):
        report.outcome, report.longrepr = "skipped", (*report.location[:2], "needs git")
    return report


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
