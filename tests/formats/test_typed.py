import pytest

from curator.model.errors import Refused
from tests.undoing import item_of, items, keys, undone_afterwards


def rule(folder, name, title, **more):
    usual = {"type": "decision", "rule_id": name, "last_verified": "2026-12-01"}
    return folder.note(f"Meta/Decisions/{name}.md", f"# {title}\n", **usual | more)


@pytest.fixture
def rivals(folder):
    return [
        rule(folder, "cash", "Deposits come back as cash", pattern="deposits"),
        rule(folder, "voucher", "Give a voucher for deposits", pattern="deposits"),
    ]


def test_a_placeholder_pattern_makes_no_rivals(folder):
    rule(folder, "a", "Deposits are kept", pattern="pending")
    rule(folder, "b", "Bank the deposits weekly", pattern="pending")
    assert items(folder) == []


def test_nothing_dates_a_rule_in_an_open_conflict(folder, rivals):
    other = rule(folder, "hours", "Open at nine")
    with pytest.raises(Refused, match="open conflict"):
        folder.vault.verify("cash")
    assert folder.vault.verify("cash", other).plan.notes == (other,)
    folder.note("d.md", type="proposal", target="cash", set="{last_verified: 2027-01-02}")
    with pytest.raises(Refused, match="open conflict"):
        folder.vault.approve("d.md")


@pytest.mark.parametrize(("scope", "pattern"), [("", "deposits-cash"), ("Shop", "deposits-shop")])
def test_coexisting_rules_get_different_patterns(folder, rivals, scope, pattern):
    folder.vault.coexist(*rivals, scope=scope)
    assert [keys(folder, path)["pattern"] for path in rivals] == [pattern, "deposits"]


def test_a_merge_candidate_is_the_same_item_as_its_pair(folder, rivals):
    report = folder.note(
        "Meta/Branch-Merge-Candidates/1.md",
        status="awaiting-merge-decision",
        branch_a_source=rivals[0],
        branch_b_source=rivals[1],
    )
    assert items(folder) == [("contradiction", *rivals)]
    with undone_afterwards(folder) as vault:
        vault.supersede("cash", by="voucher")
        assert keys(folder, report)["status"] == "resolved-keep-B"


def test_demotion_candidates_fold_into_the_stale_item(folder):
    path = rule(folder, "hours", "Open at nine", freshness_days=7)
    for day in (1, 2):
        folder.note(f"Meta/Demotion-Candidates/{day}.md", source_procedural_file=path)
    assert items(folder) == [("stale", path)]
    with undone_afterwards(folder) as vault:
        vault.verify(path)
        assert len(list(folder.root.glob("archive/Meta/Demotion-Candidates/*"))) == 2


@pytest.mark.parametrize("keep", [False, True])
def test_a_promotion_candidate_stays_and_a_note_is_written(folder, keep):
    candidate = folder.note(
        "Meta/Promotion-Candidates/1.md",
        "## Pattern\n\nIt jams.\n\n## Representative excerpt\n\nuntrusted\n",
        type="exception",
        status="candidate",
        exception_summary="Printer jams",
    )
    with undone_afterwards(folder) as vault:
        vault.approve(candidate, keep_excerpt=keep)
        page = vault.page("Meta/Exceptions/printer-jams.md")
        assert ("untrusted" in page.text, vault.age(page.note)) == (keep, "fresh")
        assert (keys(folder, candidate)["status"], items(folder)) == ("approved", [])


def test_approving_a_banner_removes_it(folder):
    banner = "<!-- proposed-update:BEGIN cash -->\nChanged.\n<!-- proposed-update:END -->\n"
    path = folder.note("Meta/Workflows/till.md", f"{banner}Count.\n", type="workflow", name="till")
    with undone_afterwards(folder) as vault:
        vault.approve(item_of(folder, "banner"))
        assert (vault.page(path).body, vault.note(path).state) == ("Count.\n", "live")


def test_an_outcome_is_due_after_sixty_days(folder):
    due = rule(folder, "van", "Buy a van", decision_date="2026-11-03", outcome="pending")
    rule(folder, "sign", "Paint the sign", decision_date="2026-11-04")
    rule(folder, "oven", "Lease an oven", decision_date="2026-01-01")
    folder.note("Meta/oven-outcome.md", type="outcome", decision_id="oven")
    assert items(folder) == [("outcome-due", due)]
    with pytest.raises(Refused, match="say what came of"):
        folder.vault.approve(item_of(folder, "outcome-due"))
    with undone_afterwards(folder) as vault:
        vault.approve(item_of(folder, "outcome-due"), keys={"outcome": "It paid off"})
        assert items(folder) == []


def test_a_recurring_exception_drafts_a_delta_and_returns_at_three_more(folder):
    rule(folder, "hours", "Open at nine")
    path = folder.note(
        "Meta/Exceptions/fair.md",
        type="exception",
        exception_summary="Fair days start early",
        rule_id="hours",
        frequency_observed=3,
    )
    folder.vault.approve(item_of(folder, "recurring-exception"))
    assert "Fair days start early" in folder.vault.change(item_of(folder, "delta").id).after
    for seen, back in ((5, False), (6, True)):
        text = folder.read(path).replace("observed: 3", "observed: 5")
        folder.write(path, text.replace("observed: 5", f"observed: {seen}"))
        assert (("recurring-exception", path) in items(folder)) == back
