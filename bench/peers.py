"""The native peers: onnxruntime and NumPy. It reads a job as JSON, and prints what it measured."""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

BATCHES = (8, 32)


def milliseconds(work: Callable[[], object], trials: int) -> list[float]:
    work()
    times = []
    for _ in range(trials):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return times


class Embedder:
    def __init__(self, models: str, kind: str) -> None:
        self.tokenizer = Tokenizer.from_file(f"{models}/all-MiniLM-L6-v2.tokenizer.json")
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(256)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = os.cpu_count()
        self.session = onnxruntime.InferenceSession(
            f"{models}/all-MiniLM-L6-v2.{kind}.onnx", options
        )

    def tokens(self, texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch(texts)]

    def embed(self, texts: list[str], batch: int) -> Any:
        """Batched by length, so that little is padding."""
        tokens = self.tokens(texts)
        order = sorted(range(len(texts)), key=lambda at: len(tokens[at]))
        vectors: Any = np.zeros((len(texts), 384), np.float32)
        for start in range(0, len(order), batch):
            rows = order[start : start + batch]
            width = len(tokens[rows[-1]])
            ids = np.array([tokens[at] + [0] * (width - len(tokens[at])) for at in rows])
            mask = (ids > 0).astype(np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * mask}
            vectors[rows] = (self.session.run(None, inputs)[0] * mask[..., None]).sum(1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def times(self, texts: list[str], batch: int, trials: int) -> list[float]:
        return milliseconds(lambda: self.embed(texts, batch), trials)


def ridge_times(folds: int, lambdas: int, trials: int) -> dict[str, list[float]]:
    """One solve, and the page's whole job: choosing λ by cross-validation first."""
    random = np.random.default_rng(1)
    x, y = random.normal(size=(10_000, 384)), random.integers(0, 2, (10_000, 30)).astype(float)
    eye = np.eye(384)

    def choose_and_fit() -> object:
        parts = [(x[fold::folds], y[fold::folds]) for fold in range(folds)]
        sums = [(rows.T @ rows, rows.T @ marks) for rows, marks in parts]
        gram, cross = (sum(pair[at] for pair in sums) for at in (0, 1))
        errors = np.zeros(lambdas)
        for (rows, marks), (own_gram, own_cross) in zip(parts, sums):
            for at in range(lambdas):
                weights = np.linalg.solve(gram - own_gram + 3**at * eye, cross - own_cross)
                errors[at] += ((rows @ weights - marks) ** 2).sum()
        return np.linalg.solve(gram + 3 ** int(errors.argmin()) * eye, cross)

    with threadpool_limits(1):
        return {
            "solve": milliseconds(lambda: np.linalg.solve(x.T @ x + eye, x.T @ y), trials),
            "whole": milliseconds(choose_and_fit, trials),
        }


def main() -> None:
    job = json.load(sys.stdin)
    texts, trials = job["texts"], job["trials"]
    embedders = {kind: Embedder(job["models"], kind) for kind in ("int8", "fp32")}
    measured = {
        "version": onnxruntime.__version__,
        "tokens": embedders["fp32"].tokens(texts + job["queries"]),
        "fp32": embedders["fp32"].embed(texts, 32).tolist(),
        "times": {
            f"{kind}, batches of {batch}": embedder.times(texts, batch, trials)
            for kind, embedder in embedders.items()
            for batch in BATCHES
        },
        "ridge": ridge_times(job["folds"], job["lambdas"], 11),
    }
    json.dump(measured, sys.stdout)


main()
