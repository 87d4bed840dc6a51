import string

import pytest

from curator.model.errors import Refused


def found(folder, query):
    return " ".join(sorted(hit.path.removesuffix(".md") for hit in folder.vault.search(query)))


def test_filters(folder):
    bank = {"type": "observation", "domain": "[Front Desk]", "source": "{agentId: bot}"}
    folder.note("old.md", id="k-old", confidence=0.3, updated="2024-01-01", tags="[a]", **bank)
    folder.note(
        "new.md", id="k-new", confidence=0.9, updated="2027-01-01", entities="[till]", **bank
    )
    folder.note("due.md", last_verified="2026-12-25", freshness_days=10, reviewed="2026-12-25")
    folder.note("inbox/raw.md", created="2026-12-30")
    folder.note("gone.md", status="rejected")
    expected = {
        "state:inbox": "inbox/raw",
        "type:Observation": "new old",
        "format:bank -tag:#A": "new",
        'domain:"front desk"': "new old",
        "entity:till by:bot": "new",
        "path:INBOX/": "inbox/raw",
        "confidence:<0.4": "old",
        "confidence:90%": "new",
        "-confidence:<0.4 is:served": "due new",
        "effective:<0.2": "old",
        "is:stale": "old",
        "is:due": "due",
        "is:fresh": "new",
        "is:waiting": "inbox/raw",
        "is:retired": "gone",
        "is:judged": "due gone",
        "is:served is:unreviewed": "new old",
        "is:served -has:domain": "due",
        "has:date": "inbox/raw",
        "age:3": "inbox/raw",
        "age:>1w": "",
        "created:<2027-01-01": "inbox/raw",
        "reviewed:2026-12-25": "due",
        "expires:2": "due",
        "text is:stale": "old",
    }
    assert {query: found(folder, query) for query in expected} == expected
    assert [item.notes for item in folder.vault.queue("stale", matching="tag:a")] == [("old.md",)]
    assert folder.vault.queue("stale", matching="tag:b") == []


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("is:stael", "Did you mean 'stale'"),
        ("confidence:<lots", "not a number"),
        ("reviewed:today", "not a date"),
    ],
)
def test_a_wrong_filter_says_why(folder, query, message):
    with pytest.raises(Refused, match=message):
        folder.vault.search(query)


def test_words(folder):
    folder.write("gateway.md", "# Gateway timeout\n\nIt closes after 30 s.\n")
    folder.write("cafe.md", "# Crème brûlée\n\nCafe\u0301 on Straße 5, by Łukasz.\n")
    folder.write("tokyo.md", "# 東京の会議室\n\nAPIゲートウェイは 데이터베이스를 쓴다\n")
    folder.write("russian.md", "# Резервная копия\n")
    folder.write("code.md", "# Flags\n\nPass `--dry-run` to c++ at 10:30, see foo_bar.py\n")
    expected = {
        "gatew": "gateway",
        "gatewya timeuot": "gateway",
        "gatway closes": "gateway",
        "gatway clos": "gateway",
        '"closes after"': "gateway",
        '"after closes"': "",
        "creme BRULEE": "cafe",
        "café": "cafe",
        "brulle": "cafe",
        "straße": "cafe",
        "łukasz": "cafe",
        "東京": "tokyo",
        "会議": "tokyo",
        "京東": "",
        "ゲートウェイ": "tokyo",
        "api": "tokyo",
        "데이터베이스": "tokyo",
        "РЕЗЕРВНАЯ": "russian",
        "резервнья": "russian",
        "--dry-run": "code",
        "c++": "code",
        "10:30": "code",
        "foo_bar.py": "code",
        "flags OR gateway": "",
    }
    assert {query: found(folder, query) for query in expected} == expected


def test_a_title_outranks_a_body(folder):
    folder.write("a.md", "# Other\n\nThe ledger is here.\n")
    folder.write("b.md", "# Ledger\n\nThe books are here.\n")
    assert [hit.path for hit in folder.vault.search("ledger")] == ["b.md", "a.md"]


def test_any_punctuation_is_safe(folder):
    folder.write("a.md", "# Ledger\n")
    for mark in [*string.punctuation, "\0", "\ud800", "…", "🙂", '""', "(*)", "\u0301"]:
        for query in (f"{mark}ledger", f"ledger{mark}", f"ledger {mark}", f"{mark} ledgre"):
            assert found(folder, query) == "a", query
        assert found(folder, mark) == found(folder, f"tag:{mark}x") == ""
