import json

import pytest

from curator.model.decision import Proposal


def counts(bars):
    return [bar.count for bar in bars]


@pytest.fixture
def vault(folder):
    def observation(name, confidence, updated, domain):
        keys = {"confidence": confidence, "updated": updated, "domain": json.dumps(domain)}
        folder.note(f"{name}.md", id=name, type="observation", **keys)

    observation("k-sure", 1, "2027-01-01", ["api"])
    observation("k-edge", 0.4, "2027-01-01", ["api", 'the "#1" desk'])
    observation("k-faded", 0.8, "2026-06-26", ["API"])  # 0.8 × 0.999^100 = 0.72
    observation("k-dead", 0.3, "2025-01-01", [])  # 0.3 × 0.999^641 = 0.16
    folder.note("soon.md", last_verified="2026-12-25", freshness_days=10)  # stale on 5 January
    folder.note("later.md", last_verified="2026-12-25", freshness_days=30)  # on the 25th
    folder.note("plain.md", reviewed="2026-12-31")
    folder.note("old.md", status="archived", confidence=0.5, domain="attic")
    for name, created in (("a", "2027-01-02"), ("b", "2026-12-27"), ("c", "2026-12-26")):
        folder.note(f"inbox/{name}.md", created=created, proposed_by="bot")
    folder.note("inbox/d.md")
    return folder.vault


def test_figures(vault):
    stats = vault.stats()
    assert (stats.notes, stats.served, stats.reviewed) == (12, 7, 1)
    assert {s: n for s, n in stats.states.items() if n} == {"live": 7, "inbox": 4, "archived": 1}
    assert (stats.queues["inbox"], stats.queues["stale"]) == (4, 1)
    assert counts(bucket.stored for bucket in stats.confidence) == [0, 1, 1, 0, 2]
    assert counts(bucket.effective for bucket in stats.confidence) == [1, 0, 1, 1, 1]
    ages = [stats.freshness, *stats.domains]
    assert [(a.domain, a.fresh, a.due, a.stale, a.unknown) for a in ages] == [
        ("all", 3, 2, 1, 1),
        ("(no domain)", 1, 1, 1, 1),
        ("api", 2, 1, 0, 0),
        ('the "#1" desk', 1, 0, 0, 0),
    ]
    assert counts(stats.expiring) == [1, 0, 0, 1]
    assert counts(stats.backlog) == [1, 1, 1, 0, 1]
    assert counts(stats.decisions) == [0] * 11 + [1, 0, 0]
    assert stats.decisions[-1].label == "2027-01-02"


def test_decisions_count_until_they_are_undone(vault):
    def today():
        stats = vault.stats()
        return stats.decisions[-1].count, [(a.agent, a.approved, a.rejected) for a in stats.agents]

    vault.approve("inbox/a.md", "inbox/b.md")
    vault.reject("inbox/c.md")
    assert today() == (3, [("bot", 2, 1)])
    vault.undo()
    assert today() == (2, [("bot", 2, 0)])


def test_an_agents_proposed_changes_count(vault):
    for text, decide in (("One.", vault.approve), ("Two.", vault.reject), ("Six.", vault.reject)):
        decide(vault.propose(Proposal(text=text, target="soon", by="editor")).path)
    assert [(a.agent, a.approved, a.rejected) for a in vault.stats().agents] == [("editor", 1, 2)]


def test_each_query_lists_the_notes_that_were_counted(vault, demo):
    vault.reject("inbox/c.md")
    for each in (vault, demo.vault):
        stats = each.stats()
        bars = [*stats.expiring, *stats.backlog, *stats.decisions]
        bars += [bar for bucket in stats.confidence for bar in (bucket.stored, bucket.effective)]
        counted = {bar.query: bar.count for bar in bars}
        counted |= {agent.query: agent.approved + agent.rejected for agent in stats.agents}
        for ages in (stats.freshness, *stats.domains):
            counted |= {ages.query: ages.total, f"{ages.query} is:due": ages.due}
        each.auto_refresh = False
        assert {query: len(each.search(query, 1000)) for query in counted} == counted


def test_the_command_waits_for_detection(folder):
    for name, seconds in (("a", 30), ("b", 45)):
        folder.write(
            f"{name}.md", f"# Gateway timeout\n\nThe gateway times out after {seconds} s.\n"
        )
    assert folder.vault.stats().queues["conflicts"] == 0
    assert folder.ask("stats")["queues"]["conflicts"] == 1


def test_the_command_on_an_empty_vault(folder):
    assert folder.run("stats").stdout.startswith("0 notes; 0 served")
