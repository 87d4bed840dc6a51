from tests.undoing import items, keys, undone_afterwards


def test_verify_signs_and_moves_stale_after(folder):
    checked = "{by: bot, at: 2026-01-01T00:00:00Z}"
    path = folder.note("a.md", type="Metric", verified=checked, stale_after="2027-01-02T13:00:00Z")
    assert items(folder) == [("stale", path)]
    with undone_afterwards(folder) as vault:
        vault.verify(path)
        found = keys(folder, path)
        assert [check["by"] for check in found["verified"]] == ["bot", "human:operator"]
        assert found["stale_after"] == "2027-07-01T13:00:00Z"
        assert "last_verified" not in found


def test_links_start_at_the_bundle_root_and_its_index_is_no_note(folder):
    orders = folder.note("shop/tables/orders.md", type="Table", stale_after="2030-01-01")
    sales = folder.write("shop/metrics/sales.md", "From [orders](/tables/orders.md).\n")
    folder.write("shop/index.md", "- [orders](tables/orders.md)\n")
    assert [edge.path for edge in folder.vault.links(sales)] == [orders]
    assert folder.vault.count() == 2


def test_curators_keys_never_change_a_notes_format(folder):
    path = folder.note("a.md", type="fact")
    folder.vault.verify(path)
    assert folder.vault.note(path).format == keys(folder, path)["review_format"] == "plain"
