import pytest


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (
            "Here is the note:\n\n---\ntitle: Salt\nstatus: proposed\n---\nText.\n",
            3,
            "stands above",
        ),
        ('+++\ntitle = "Salt"\nstatus = "proposed"\n+++\nText.\n', 1, "TOML"),
    ],
)
def test_a_status_that_no_tool_reads_is_a_problem(folder, text, line, cause):
    folder.write("a.md", text)
    folder.write("prose.md", "Above.\n\n---\n\nstatus: rejected\n\n---\n")
    (fault,) = folder.vault.problems()
    assert (fault.path, fault.line, fault.repairable) == ("a.md", line, False)
    assert folder.vault.note("a.md").state == "live"
    assert cause in fault.message
