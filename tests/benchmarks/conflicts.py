"""Measure conflict detection on files of labelled pairs and on folders of notes.

python -m tests.benchmarks.conflicts [--nli] [--show] PAIRS.jsonl... FOLDER...
"""

import argparse
import hashlib
import json
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import frontmatter
import yaml

from curator.model.claims import Passage
from curator.review.detect import Detector

KINDS = {"conflict": "contradiction", "duplicate": "duplicate"}
STATEMENT_KEYS = ("title", "claim", "summary", "description", "exception_summary", "outcome")


def note_path(text):
    return f"{hashlib.sha256(text.encode()).hexdigest()[:12]}.md"


def read_pairs(file):
    """A file's texts as notes, and the label of each listed pair of paths, in the file's order."""
    rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    texts = sorted({row[side] for row in rows for side in "ab"})
    labels = {tuple(sorted(note_path(row[side]) for side in "ab")): row["label"] for row in rows}
    return [Passage(note_path(text), "", (), text) for text in texts], labels


def read_folder(folder):
    for file in sorted(folder.rglob("*.md")):
        text = file.read_text(encoding="utf-8", errors="replace")
        try:
            keys, body = frontmatter.parse(text)
        except yaml.YAMLError:
            keys, body = {}, text.split("\n---", 1)[-1]
        statements = tuple(keys[key] for key in STATEMENT_KEYS if isinstance(keys.get(key), str))
        yield Passage(file.relative_to(folder).as_posix(), "", statements, body)


def visible_findings(passages, cache, *, nli):
    cache.unlink(missing_ok=True)
    with closing(Detector(cache, nli=nli)) as detector:
        paths = detector.update(passages, [], lambda done, total: None)
        return [finding for finding in detector.findings(paths) if finding.kind != "possible"]


def scores(true, found):
    hits = len(true & found)
    precision, recall = hits / max(len(found), 1), hits / len(true)
    f1 = 2 * hits / (len(true) + len(found))
    return f"precision {precision:.2f}  recall {recall:.2f}  F1 {f1:.2f}"


def print_scores(file, labels, findings):
    for label, kind in KINDS.items():
        if true := {pair for pair in labels if labels[pair] == label}:
            found = {(f.first, f.second) for f in findings if f.kind == kind}
            print(f"{file.stem:24} {label:10} {scores(true, found)}")


def measure_pairs(file, cache, options):
    passages, labels = read_pairs(file)
    findings = visible_findings(passages, cache, nli=options.nli)
    print_scores(file, labels, findings)
    return [f for f in findings if KINDS.get(labels.get((f.first, f.second))) != f.kind]


def measure_folder(folder, cache, options):
    passages = list(read_folder(folder))
    findings = visible_findings(passages, cache, nli=options.nli)
    kinds = dict(Counter(finding.kind for finding in findings))
    print(f"{folder.name:24} {len(passages)} notes, {len(findings)} visible {kinds or ''}")
    return findings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--nli", action="store_true", help="use the model")
    parser.add_argument("--show", action="store_true", help="print wrong and unlabelled findings")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the model's answers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache = (options.cache or Path(scratch)) / "conflicts.sqlite"
        for path in options.inputs:
            measure = measure_folder if path.is_dir() else measure_pairs
            for f in measure(path, cache, options):
                if options.show:
                    print(f"  {f.kind} {f.score:.2f} {f.reason}")
                    print(f"    {f.first}: {f.first_sentence}\n    {f.second}: {f.second_sentence}")


if __name__ == "__main__":
    main()
