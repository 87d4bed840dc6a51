import random

import pytest

from curator.model.claims import Passage

TIMEOUT = "The label printer times out after {} seconds."


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        (TIMEOUT.format(30), TIMEOUT.format(45), "30 seconds → 45 seconds"),
        ("The till runs on firmware 3.10.", "The till runs on firmware 3.1.", "3.10 → 3.1"),
        ("The mill delivers on Mondays.", "The mill delivers on Fridays.", "Mondays → Fridays"),
        ("The van is insured abroad.", "The van isn't insured abroad.", "insured → not insured"),
        ("Aprons are required here.", "Aprons are optional here.", "required → optional"),
        ("The oven is serviced by Hobb.", "The oven is serviced by Kranz.", "Hobb → Kranz"),
        ("Add salt before the yeast.", "Add salt after the yeast.", "the order is reversed"),
        (
            "# Closing up\n\n1. Count the till.\n2. Lock the door.",
            "# Closing up\n\n1. Lock the door.\n2. Count the till.",
            "the order is reversed",
        ),
        ("# Feed thin syrup in autumn", "# Feed thick syrup in autumn", "thin → thick"),
    ],
)
def test_contradiction_has_a_reason(notes, first, second, reason):
    notes.write({"a.md": first, "b.md": second})
    assert [(found.kind, found.reason) for found in notes.visible()] == [("contradiction", reason)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The dough rests for 2 hours.", "The dough rests for 120 minutes."),
        ("Nuts are not allowed in the kitchen.", "Nuts are forbidden in the kitchen."),
        ("Greta owns the rota.", "The owner of the rota is Greta."),
    ],
)
def test_the_same_fact_in_other_words_is_a_duplicate(notes, first, second):
    notes.write({"a.md": first, "b.md": second})
    assert notes.kinds() == {("a.md", "b.md"): "duplicate"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The deck oven holds 48 loaves.", "The rack oven holds 120 loaves."),
        ("In Leeds, delivery costs £4.", "In York, delivery costs £6."),
        ("# Sales in 2024\n\nRye led.", "# Sales in 2025\n\nSpelt led."),
        ("# Oil the slicer\n\nAgreed at the stand-up.", "# Buy jam\n\nAgreed at the stand-up."),
        ("# Oil the slicer\n\nIt takes 5 minutes.", "# Buy jam\n\nIt takes 20 minutes."),
        ("# pad-before\n\nPut a space before a dash.", "# pad-after\n\nPut a space after a dash."),
        ("# Error\n\n```\njob 1 failed\n```", "# Error\n\n```\ndisk full\n```"),
    ],
)
def test_another_subject_is_nothing(notes, first, second):
    notes.write({"a.md": first, "b.md": second})
    assert notes.visible() == []


@pytest.mark.parametrize(
    "frame",
    [
        "```\n{}\n```",
        "~~~text\n{}",
        "Output follows.\n\n    {}",
        "<!-- {} -->",
        "# Printing\n\n## Considered options\n\n### Patience\n\n{}",
        "# Printing\n\n- Rejected: {}",
        "# Printing\n\n## k-printer-timeout\n\n{}",
    ],
)
def test_what_a_note_does_not_assert_is_ignored(notes, frame):
    quoting = frame.format(TIMEOUT.format(45))
    notes.write({"a.md": TIMEOUT.format(30), "b.md": quoting, "c.md": TIMEOUT.format(45)})
    assert notes.kinds() == {("a.md", "c.md"): "contradiction"}


def test_the_outcome_after_the_options_is_asserted(notes):
    record = f"# Label printer\n\n## Alternatives\n\nNone.\n\n## Outcome\n\n{TIMEOUT.format(45)}"
    notes.write({"a.md": TIMEOUT.format(30), "b.md": record})
    assert notes.kinds() == {("a.md", "b.md"): "contradiction"}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"scope": "shop"}, {"scope": "depot"}, 0),
        ({"applies_to": "staging"}, {"applies_to": "production"}, 0),
        ({"applies_to": "staging, production"}, {"applies_to": "production"}, 1),
        ({"applies_to": "production"}, {}, 1),
    ],
)
def test_only_notes_that_hold_in_one_place_conflict(notes, first, second, expected):
    for path, seconds, fields in (("a.md", 30, first), ("b.md", 45, second)):
        stated = {"scope": "", "statements": (TIMEOUT.format(seconds),), "body": ""}
        notes.write({path: Passage(path, **stated | fields)})
    assert len(notes.visible()) == expected


def test_a_changed_word_is_never_offered_for_merging(notes):
    notes.write({"a.md": "# Water basil at noon", "b.md": "# Water basil at dawn"})
    [found] = notes.detector.findings(notes.paths)
    assert found.kind in ("contradiction", "possible")
    assert found.reason == "noon → dawn"


def test_the_same_words_around_other_code_are_only_similar(notes):
    body = "# Reset the till\n\nClose each sale, then run this in the back office.\n```\n{}\n```"
    notes.write({"a.md": body.format("till reset"), "b.md": body.format("till wipe --all")})
    assert notes.kinds() == {("a.md", "b.md"): "similar"}


def test_one_changed_fact_is_found_in_long_notes(notes):
    for path, subject, seconds in (("a.md", "oven", 30), ("b.md", "van", 45)):
        filler = " ".join(f"See {subject}{n} and {subject}{n}b." for n in range(100))
        notes.write({path: f"# The {subject}\n\n{filler} {TIMEOUT.format(seconds)}"})
    assert [found.reason for found in notes.visible()] == ["30 seconds → 45 seconds"]


def test_two_trials_are_history(notes):
    notes.write({f"experiments/{seconds}.md": TIMEOUT.format(seconds) for seconds in (30, 45)})
    assert [found.kind for found in notes.detector.findings(notes.paths)] == ["possible"]


def test_sentences_are_quoted_as_written(notes):
    body = "# Printer\n\nIt is grey. The **label printer** times\nout after [{} s](x.md). Be kind."
    notes.write({"a.md": body.format(30), "b.md": body.format(45)})
    [found] = notes.visible()
    assert found.first_sentence == "The **label printer** times out after [30 s](x.md)."
    assert found.reason == "30 s → 45 s"


def test_three_that_disagree_give_three_pairs(notes):
    notes.write({f"{seconds}.md": TIMEOUT.format(seconds) for seconds in (30, 45, 60)})
    assert list(notes.kinds().values()) == ["contradiction"] * 3


@pytest.mark.parametrize("one_by_one", [False, True])
def test_a_filled_in_form_is_no_conflict(notes, one_by_one):
    forms = {f"{number}.md": TIMEOUT.format(number) for number in range(50)}
    for batch in [dict([form]) for form in forms.items()] if one_by_one else [forms]:
        notes.write(batch)
    assert notes.visible() == []


def test_many_copies_are_each_paired_with_the_first(notes):
    notes.write({f"{number:02}.md": TIMEOUT.format(30) for number in range(50)})
    assert notes.kinds() == {("00.md", f"{number:02}.md"): "duplicate" for number in range(1, 50)}


def test_a_changed_value_is_found_among_many_notes_that_share_words(notes):
    chance = random.Random(1)
    words = [f"part{letter}{number}" for letter in "abcdef" for number in range(150)]

    def filler():
        return " ".join(f"Check {' '.join(chance.sample(words, 6))}." for _ in range(12))

    vault = {f"{number}.md": f"# Job {number}\n\n{filler()}" for number in range(300)}
    vault["7.md"] += f" {TIMEOUT.format(30)}"
    vault["210.md"] += f" {TIMEOUT.format(45)}"
    notes.write(vault)
    assert notes.kinds() == {("210.md", "7.md"): "contradiction"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The van can be started without the fob.", "You need the fob to start the van."),
        ("Lard is allowed in the pastry.", "The pastry must not contain any lard."),
        ("Each baker gets two free loaves a week.", "Bakers take six free loaves per week."),
    ],
)
def test_notes_that_disagree_in_other_words_are_not_offered_for_merging(notes, first, second):
    notes.write({"a.md": first, "b.md": second})
    assert "duplicate" not in notes.kinds().values()


def test_the_sentence_shown_is_the_one_at_odds_not_a_mere_rewording(notes):
    first = (
        "# Closing the till\n\nCount the notes twice. The float is left at £80. Lock the drawer."
    )
    second = "# Till closing\n\nCheck the notes twice. The float is left at £120. Shut the drawer."
    notes.write({"a.md": first, "b.md": second})
    [found] = notes.visible()
    assert (found.reason, found.first_sentence) == ("£80 → £120", "The float is left at £80.")


def test_a_denial_is_quoted_as_written(notes):
    notes.write({"a.md": "Vouchers can be used online.", "b.md": "Vouchers cannot be used online."})
    assert [found.reason for found in notes.visible()] == ["used → cannot be used"]
