"""What the optional model makes of two texts, remembered by their content."""

import sqlite3
from collections.abc import Callable
from functools import cached_property
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import msgspec

from curator.model.errors import Refused

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
# Tunes the model to pairs of notes; `tests/benchmarks/fit_adapter.py` makes it.
ADAPTER = Path(__file__).with_name("weights") / "adapter.safetensors"
MOST_TOKENS = 320
_NEEDED = ("huggingface_hub", "safetensors", "threadpoolctl", "tokenizers")


class Inference(NamedTuple):
    contradiction: float
    entailment: float


Infer = Callable[[str, str], Inference]


class Inferences:
    """Loads the model only when it meets texts that it has no answer for."""

    def __init__(self, path: Path) -> None:
        if not all(map(find_spec, _NEEDED)):
            raise Refused("the NLI model needs the extra [nli]: pip install '.[nli]'")
        self._adapter = crc32(ADAPTER.read_bytes())
        try:
            self._db = _open(path)
        except sqlite3.DatabaseError:
            path.unlink()
            self._db = _open(path)

    def __call__(self, premise: str, hypothesis: str) -> Inference:
        question = msgspec.msgpack.encode((MODEL, self._adapter, premise, hypothesis))
        digest = blake2b(question, digest_size=16).digest()
        select = "SELECT contradiction, entailment FROM answers WHERE digest = ?"
        answer = self._db.execute(select, (digest,)).fetchone()
        if answer is None:
            answer = self._model(premise, hypothesis)
            self._db.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", (digest, *answer))
        return Inference(*answer)

    def close(self) -> None:
        self._db.close()

    @cached_property
    def _model(self) -> Callable[[str, str], tuple[float, float]]:
        try:
            from curator.review.detect.cross_encoder import CrossEncoder

            return CrossEncoder(MODEL)
        except Exception as error:  # the hub, its HTTP client and the loaders share no base class
            raise Refused(f"could not load the NLI model {MODEL}: {error}") from error


def _open(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=60)
    try:
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS answers"
            " (digest BLOB PRIMARY KEY, contradiction REAL, entailment REAL) WITHOUT ROWID"
        )
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db
