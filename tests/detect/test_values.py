import pytest

from curator.review.detect.values import find_values


def agree(first, second):
    one, other = (sorted(find_values(text)) for text in (first, second))
    assert one
    return len(one) == len(other) and all(map(type(one[0]).agrees_with, one, other))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1,500 ms", "1.5 seconds"),
        ("half an hour", "30-minute"),
        ("annually", "365 days"),
        ("1 GB", "1000 MB"),
        ("1 GiB", "1024 MiB"),
        ("14 cm", "140mm"),
        ("4pm", "16:00"),
        ("2027-02-15", "February 15, 2027"),
        ("$2k", "2,000 dollars"),
        ("twenty-five", "25"),
        ("120 calls a minute", "2 calls per second"),
        ("v2", "2.0"),
        ("100 °C", "212 °F"),
    ],
)
def test_equal_values_agree(first, second):
    assert agree(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("99.9%", "99.95%"),
        ("3.10", "3.1"),
        ("5 s", "5 ms"),
        ("-4 C", "4 C"),
        ("4am", "4pm"),
        ("500 MB", "512 MB"),
        ("$20", "€20"),
    ],
)
def test_unequal_values_differ(first, second):
    assert not agree(first, second)


def test_verbs_are_not_months():
    assert find_values("they may march") == []
