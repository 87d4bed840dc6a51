"""The NLI model. Importing this module needs the `nli` extra."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from threadpoolctl import ThreadpoolController
from tokenizers import Tokenizer

from curator.review.detect.deberta import Deberta
from curator.review.detect.inference import ADAPTER, MOST_TOKENS


class CrossEncoder:
    def __init__(self, name: str) -> None:
        self._tokenizer = Tokenizer.from_file(str(_fetch(name, "tokenizer.json"))).compile()
        self._network = Deberta(
            _fetch(name, "config.json"), _fetch(name, "model.safetensors"), ADAPTER
        )
        self._threads = ThreadpoolController()

    def __call__(self, premise: str, hypothesis: str) -> tuple[float, float]:
        """The probabilities of contradiction and of entailment."""
        tokens = self._tokenizer.encode((premise, hypothesis)).ids[:MOST_TOKENS]
        with self._threads.limit(limits=1):  # the other cores belong to the app
            odds = self._network.classify(tokens)
        labels = self._network.labels
        return float(odds[labels["contradiction"]]), float(odds[labels["entailment"]])


def _fetch(name: str, file: str) -> Path:
    cached = try_to_load_from_cache(name, file)
    return Path(cached if isinstance(cached, str) else hf_hub_download(name, file))
