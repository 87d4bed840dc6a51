import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from curator.model.claims import Passage
from curator.review.detect.keys import slots_of
from curator.review.detect.reading import read

PAIRS = Path(__file__).parents[1] / "benchmarks/data/held-back/ops-model-labelled.jsonl"
THIRTY, FORTY = (f"The label printer times out after {seconds} seconds." for seconds in (30, 40))


def test_a_later_process_compares_a_new_note_with_the_old(open_notes):
    open_notes().write({"a.md": THIRTY, "other.md": "Rye proves slowly."})
    later = open_notes()
    assert later.write({"b.md": FORTY}) == {"a.md", "b.md"}
    assert later.kinds() == {("a.md", "b.md"): "contradiction"}


def test_an_unchanged_note_affects_nothing(notes):
    notes.write({"a.md": THIRTY, "b.md": FORTY})
    assert notes.write({"a.md": THIRTY}, removed=["unknown.md"]) == set()
    assert len(notes.visible()) == 1


@pytest.mark.parametrize("twin", [FORTY, THIRTY])
@pytest.mark.parametrize(("changed", "removed"), [({"b.md": "Rye is dark."}, []), ({}, ["b.md"])])
def test_a_finding_goes_with_its_cause(notes, twin, changed, removed):
    notes.write({"a.md": THIRTY, "b.md": twin})
    assert notes.write(changed, removed) == {"a.md", "b.md"}
    assert notes.visible() == []


def test_an_interrupted_update_leaves_no_trace(notes):
    def interrupt(done, total):
        raise KeyboardInterrupt

    notes.write({"a.md": THIRTY})
    with pytest.raises(KeyboardInterrupt):
        notes.detector.update([Passage("b.md", "", (), FORTY)], ["a.md"], interrupt)
    assert notes.write({"b.md": FORTY}) == {"a.md", "b.md"}
    assert len(notes.visible()) == 1


def test_notes_affected_through_another_are_reported_until_that_is_confirmed(notes):
    notes.write(dict.fromkeys(("a.md", "b.md", "c.md"), THIRTY))
    notes.detector.update([], ["a.md"], lambda done, total: None)
    assert notes.write({}, ["a.md"]) == {"b.md", "c.md"}
    assert notes.write({}, ["a.md"]) == set()


def test_a_claim_that_was_once_repeated_everywhere_is_compared_again(notes):
    copies = {f"{number}.md": THIRTY for number in range(30)}
    notes.write(copies | {"a.md": THIRTY})
    notes.write({}, copies)
    notes.write({"b.md": FORTY})
    assert notes.kinds() == {("a.md", "b.md"): "contradiction"}


@pytest.mark.parametrize("forms", [10, 40])
def test_what_is_left_of_a_form_is_compared_again(notes, forms):
    others = {f"{number}.md": THIRTY.replace("30", f"{number + 50}") for number in range(forms)}
    notes.write(others | {"a.md": THIRTY, "b.md": FORTY})
    assert notes.visible() == []
    assert {"a.md", "b.md"} <= notes.write({}, others)
    assert notes.kinds() == {("a.md", "b.md"): "contradiction"}


def test_a_note_whose_own_keys_collide_can_be_changed(notes):
    colliding = "Fix the stutter in the first race.\n\nBring usage figures to the meeting."
    reading = read(Passage("a.md", "", (), colliding))
    assert len(set(slots_of(reading.keys, ""))) < len(reading.keys)
    notes.write({"a.md": colliding, "b.md": THIRTY})
    notes.write({"a.md": f"{colliding} {FORTY}"})
    assert notes.kinds() == {("a.md", "b.md"): "contradiction"}


def test_any_flipped_bit_of_the_keys_is_harmless_or_reported(open_notes, texts, tmp_path):
    chance, some, reported = random.Random(0), dict(list(texts.items())[:12]), 0
    for attempt in range(40):
        (notes := open_notes(f"{attempt}.sqlite")).write(some)
        with closing(sqlite3.connect(tmp_path / f"{attempt}.sqlite")) as db, db:
            bucket, blob = chance.choice(db.execute("SELECT * FROM postings").fetchall())
            flipped = int.from_bytes(blob) ^ 1 << chance.randrange(8 * len(blob))
            update = "UPDATE postings SET entries = ? WHERE bucket = ?"
            db.execute(update, (flipped.to_bytes(len(blob)), bucket))
        try:
            notes.write({path: f"{some[path]} So it is." for path in list(some)[::2]})
        except sqlite3.DatabaseError:
            reported += 1
    assert reported


def test_progress_reaches_the_total(notes):
    reports = []
    passages = [Passage("a.md", "", (), THIRTY), Passage("b.md", "", (), FORTY)]
    notes.detector.update(passages, [], lambda *report: reports.append(report))
    assert reports == [(0, 2), (2, 2)]


@pytest.fixture
def texts():
    rows = [json.loads(line) for line in PAIRS.read_text(encoding="utf-8").splitlines()]
    return {f"{number}{side}.md": row[side] for number, row in enumerate(rows) for side in "ab"}


def test_helpers_and_small_merges_find_the_same(open_notes, texts, monkeypatch):
    plain, bulk = open_notes("plain"), open_notes("bulk")
    plain.write(texts)
    monkeypatch.setattr("curator.store.helpers._PATIENCE", 0)
    monkeypatch.setattr("curator.store.processes.processors", lambda: 2)
    monkeypatch.setattr("curator.review.detect.index._MOST_UNMERGED", 1000)
    monkeypatch.setattr("curator.review.detect.detector.judge", None)  # not in this process
    bulk.write(texts)
    assert plain.visible()
    assert bulk.detector.findings(texts) == plain.detector.findings(texts)


def test_the_order_of_files_does_not_matter(open_notes, texts):
    forward, backward = open_notes("forward"), open_notes("backward")
    forward.write(texts)
    backward.write(dict(reversed(texts.items())))
    assert forward.visible()
    assert forward.detector.findings(texts) == backward.detector.findings(texts)


def test_a_damaged_cache_is_reported(open_notes, tmp_path):
    (tmp_path / "damaged").write_text("not a database" * 100)
    with pytest.raises(sqlite3.DatabaseError):
        open_notes("damaged")


def test_a_huge_note_is_read_from_its_start(notes):
    filler = "".join(f"Batch b{number} rose well. " for number in range(50_000))
    notes.write({"a.md": f"{THIRTY} {filler}", "b.md": f"{FORTY} {filler}"})
    [found] = notes.visible()
    assert (found.first_sentence, found.second_sentence) == (THIRTY, FORTY)


MARKS = [*"#-|>()[]`:.,\n\x00İſ", "```", "<!--", "-->", "\n\n"]
WORDS = ["oven", "Rye", "not", "isn't", "before", "0", "30 s", "1.10", "May", "per hour", "9" * 400]
TEXTS = st.lists(st.sampled_from(MARKS + WORDS), max_size=25).map(" ".join)


@settings(deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(TEXTS, TEXTS, TEXTS)
def test_quoted_sentences_are_in_their_notes(notes, common, first, second):
    texts = {"a.md": f"{common} {first}", "b.md": f"{common} {second}"}
    notes.write(texts)
    for found in notes.detector.findings(texts):
        for path, sentence in (("a.md", found.first_sentence), ("b.md", found.second_sentence)):
            assert " ".join(sentence.split()) in " ".join(texts[path].split())
