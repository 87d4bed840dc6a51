import subprocess
import sys

import pytest

from curator.model.errors import Refused
from curator.review.detect import inference

DISAGREEING = {
    "a.md": "# Paying at the bakery\n\nCustomers can hand over coins or notes at either till.",
    "b.md": "# The bakery is cashless\n\nOur tills take cards and nothing else.",
}


def test_nothing_of_the_model_is_imported_unasked():
    script = "import sys, curator.review.detect; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"safetensors", "tokenizers", "huggingface_hub"}.isdisjoint(modules)


def test_a_missing_extra_is_refused(open_notes, monkeypatch):
    monkeypatch.setattr(inference, "find_spec", lambda name: None)
    with pytest.raises(Refused, match=r"extra \[nli\]"):
        open_notes(nli=True)


def test_a_model_that_does_not_load_is_refused(open_notes, monkeypatch):
    monkeypatch.setattr(inference, "find_spec", lambda name: True)
    monkeypatch.setitem(sys.modules, "curator.review.detect.cross_encoder", None)
    with pytest.raises(Refused, match="could not load"):
        open_notes(nli=True).write(DISAGREEING)


@pytest.mark.nli
def test_the_model_sees_through_wording_and_its_answers_outlive_the_index(
    open_notes, tmp_path, monkeypatch
):
    plain, first = open_notes("plain.sqlite"), open_notes(nli=True)
    plain.write(DISAGREEING)
    first.write(DISAGREEING)
    assert plain.kinds() == {}
    assert first.kinds() == {("a.md", "b.md"): "contradiction"}

    first.detector.close()
    (tmp_path / "conflicts.sqlite").unlink()
    monkeypatch.setitem(sys.modules, "curator.review.detect.cross_encoder", None)
    rebuilt = open_notes(nli=True)
    rebuilt.write(DISAGREEING)
    assert rebuilt.kinds() == {("a.md", "b.md"): "contradiction"}
