"""The forward pass of a DeBERTa-v3 sequence classifier, so that the extra needs no PyTorch."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Array = NDArray[np.float32]


class Deberta:
    def __init__(self, config: Path, weights: Path, adapter: Path) -> None:
        settings = json.loads(config.read_text(encoding="utf-8"))
        self.labels: dict[str, int] = settings["label2id"]
        self._heads: int = settings["num_attention_heads"]
        self._epsilon: float = settings["layer_norm_eps"]
        self._buckets: int = settings["position_buckets"]
        self._longest: int = settings["max_position_embeddings"]
        self._weights: dict[str, Array] = {
            name.removeprefix("deberta."): tensor for name, tensor in load_file(weights).items()
        }
        factors = {name: half.astype(np.float32) for name, half in load_file(adapter).items()}
        for layer in {name.rpartition(".")[0] for name in factors}:
            change = factors[f"{layer}.up"] @ factors[f"{layer}.down"]
            self._weights[f"{layer}.weight"] = self._weights[f"{layer}.weight"] + change
        self._layers = [f"encoder.layer.{n}" for n in range(settings["num_hidden_layers"])]
        distances = self._norm("encoder.LayerNorm", self._weights["encoder.rel_embeddings.weight"])
        self._distances = {
            (layer, role): self._project(layer, role, distances)
            for layer in self._layers
            for role in ("query", "key")
        }

    def classify(self, tokens: list[int]) -> Array:
        """The probability of each label."""
        embedded = self._weights["embeddings.word_embeddings.weight"][tokens]
        state = self._norm("embeddings.LayerNorm", embedded)
        buckets = self._distance_buckets(len(tokens))
        for layer in self._layers:
            attended = self._attend(layer, state, buckets)
            state = self._residual(f"{layer}.attention.output", attended, state)
            widened = _gelu(self._linear(f"{layer}.intermediate.dense", state))
            state = self._residual(f"{layer}.output", widened, state)
        return _softmax(self._linear("classifier", _gelu(self._linear("pooler.dense", state[0]))))

    def _distance_buckets(self, length: int) -> NDArray[np.int64]:
        """For each two positions, their distance: exact when near, on a log scale when far."""
        distance = np.subtract.outer(np.arange(length), np.arange(length))
        near = self._buckets // 2
        scale = np.log(np.maximum(abs(distance), near) / near) / np.log((self._longest - 1) / near)
        far = np.sign(distance) * (np.ceil(scale * (near - 1)) + near)
        return np.where(abs(distance) <= near, distance, far).astype(np.int64) + self._buckets

    def _attend(self, layer: str, state: Array, buckets: NDArray[np.int64]) -> Array:
        query, key, value = (
            self._project(layer, role, state) for role in ("query", "key", "value")
        )
        used = slice(buckets.min(), buckets.max() + 1)
        rows, columns = np.arange(len(state)), buckets - used.start
        scores = query @ key.swapaxes(1, 2)
        to_distance = query @ self._distances[layer, "key"][:, used].swapaxes(1, 2)
        from_distance = key @ self._distances[layer, "query"][:, used].swapaxes(1, 2)
        scores += to_distance[:, rows[:, None], columns] + from_distance[:, rows[None, :], columns]
        mixed: Array = _softmax(scores / (3 * query.shape[-1]) ** 0.5) @ value
        return mixed.swapaxes(0, 1).reshape(state.shape)

    def _project(self, layer: str, role: str, state: Array) -> Array:
        projected = self._linear(f"{layer}.attention.self.{role}_proj", state)
        return projected.reshape(len(state), self._heads, -1).swapaxes(0, 1)

    def _residual(self, name: str, update: Array, state: Array) -> Array:
        return self._norm(f"{name}.LayerNorm", self._linear(f"{name}.dense", update) + state)

    def _linear(self, name: str, state: Array) -> Array:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, state: Array) -> Array:
        centred = state - state.mean(-1, keepdims=True)
        scaled: Array = centred / np.sqrt((centred**2).mean(-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _gelu(x: Array) -> Array:
    """The usual tanh approximation, since NumPy has no error function."""
    return np.asarray(0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x))))


def _softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(powers / powers.sum(-1, keepdims=True))
