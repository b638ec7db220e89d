"""The libraries that edgefs is measured against, each set up as its own docs advise."""

import re
import tempfile
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from edgefs.evaluation import Vectors

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MINILM_ONNX = "Xenova/all-MiniLM-L6-v2"
ONNX_FILES = {True: "onnx/model_quantized.onnx", False: "onnx/model.onnx"}  # By whether it is int8.
MAX_TOKENS = 256

Encode = Callable[[list[str]], Vectors]
Predict = Callable[[list[str]], Any]  # To each text's class number.
Fit = Callable[[list[str], list[int]], Predict]


def logistic_regression(features: Any, classes: Any) -> Any:
    from sklearn.linear_model import LogisticRegression

    warnings.filterwarnings("ignore", "The number of unique classes")  # True of any 1-shot episode.
    # Unit vectors are short, so the default C = 1 would underfit.
    return LogisticRegression(C=30, max_iter=300).fit(features, classes)


def with_logistic_regression(encode: Encode) -> Fit:
    def fit(texts: list[str], classes: list[int]) -> Predict:
        regression = logistic_regression(encode(texts), classes)
        weights, bias = regression.coef_.T.astype(np.float32), regression.intercept_.astype(np.float32)
        if weights.shape[1] == 1:
            weights, bias = np.hstack([-weights, weights]), np.hstack([-bias, bias])
        # By hand, since scikit-learn's input checks would be most of a single query's time.
        return lambda queries: (encode(queries) @ weights + bias).argmax(axis=1)

    return fit


@cache
def minilm_onnx(int8: bool, batch_tokens: int = 384) -> Encode:
    """On one thread, sorted by length into batches of the size at which it is fastest here."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MINILM_ONNX, ONNX_FILES[int8]), options)
    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM_ONNX, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)

    def run(batch: list[list[int]]) -> Vectors:
        ids = np.array([row + [0] * (len(batch[0]) - len(row)) for row in batch])
        mask = (ids > 0).astype(np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
        sums = (mask[:, None].astype(np.float32) @ states)[:, 0]
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def encode(texts: list[str]) -> Vectors:
        ids = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
        waiting = sorted(range(len(ids)), key=lambda row: -len(ids[row]))
        vectors, start = np.empty((len(ids), 384), np.float32), 0
        while start < len(waiting):
            rows = waiting[start : start + batch_tokens // len(ids[waiting[start]])]
            vectors[rows] = run([ids[row] for row in rows])
            start += len(rows)
        return vectors

    return encode


@cache
def model2vec(cache_folder: Path) -> Encode:
    """Distilled from MiniLM by Model2Vec's own `distill`, with its defaults."""
    from model2vec import StaticModel

    folder = cache_folder / "model2vec"
    if not folder.exists():
        from model2vec.distill import distill

        distill(MINILM).save_pretrained(folder)
    model = StaticModel.from_pretrained(folder, normalize=True, quantize_to="float32")
    return lambda texts: model.encode(texts, max_length=MAX_TOKENS, use_multiprocessing=False)


@cache
def wordllama() -> Encode:
    import wordllama as library

    model = library.WordLlama.load(cache_dir=Path(library.__file__).parent, disable_download=True)
    return lambda texts: model.embed(texts, norm=True)


def fit_tfidf(texts: list[str], classes: list[int]) -> Predict:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+|[^\w\s]")
    regression = logistic_regression(vectorizer.fit_transform(texts), classes)
    return lambda queries: regression.predict(vectorizer.transform(queries))


def train_fasttext(texts: list[str], classes: list[int]) -> Any:
    """Supervised, with no pretrained vectors, and with the epochs and rate that few examples need."""
    import fasttext

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        lines = (
            f"__label__{number} {_for_fasttext(text)}\n" for text, number in zip(texts, classes, strict=True)
        )
        path.write_text("".join(lines), encoding="utf-8")
        return fasttext.train_supervised(str(path), epoch=100, lr=0.7, thread=1, verbose=0)


def fit_fasttext(texts: list[str], classes: list[int]) -> Predict:
    model = train_fasttext(texts, classes)

    def predict(queries: list[str]) -> Any:
        found = model.predict([_for_fasttext(query) for query in queries])[0]
        return np.array([int(labels[0].removeprefix("__label__")) for labels in found])

    return predict


def _for_fasttext(text: str, separators: re.Pattern[str] = re.compile(r"\W+")) -> str:
    return separators.sub(" ", text.lower())


def fit_setfit(texts: list[str], classes: list[int]) -> Predict:
    """MiniLM fine-tuned on 20 rounds of pairs, as in SetFit's paper; its default of all pairs is slower."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(MINILM)
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder, num_iterations=20, save_strategy="no", report_to="none", show_progress_bar=False
        )
        Trainer(model, arguments, Dataset.from_dict({"text": texts, "label": classes})).train()
    return lambda queries: model.predict(queries, as_numpy=True)
