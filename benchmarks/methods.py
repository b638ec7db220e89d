"""edgefs and its peers behind one signature, for the accuracy benchmark."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.sets import validation_sets
from edgefs.episodes import Episode, LabelledSet
from edgefs.evaluation import Answers, EncodedSet, head_answers
from edgefs.head import HeadSettings
from edgefs.model import Model

# Given a set and whether to use its label names, how to answer one of its episodes.
Method = Callable[[LabelledSet, bool], Callable[[Episode], Answers]]


def remembered(encode: peers.Encode) -> peers.Encode:
    """Episodes share their texts, so each is encoded once."""
    known: dict[str, np.ndarray] = {}

    def encode_new(texts: list[str]) -> np.ndarray:
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, encode(new), strict=True))
        return np.stack([known[text] * bool(text) for text in texts])

    return encode_new


def with_head(encode: peers.Encode, head: Callable[[], HeadSettings]) -> Method:
    return lambda data, names: partial(head_answers, EncodedSet.of(data, encode), head(), names)


def fitted_each_episode(fit: peers.Fit) -> Method:
    """A peer gets a label's name as edgefs does: as one more example."""

    def answer(data: LabelledSet, use_names: bool, episode: Episode) -> Answers:
        ways, shots = episode.support.shape
        texts, classes = [data.texts[row] for row in episode.support.ravel()], np.repeat(range(ways), shots)
        if use_names:
            texts += [str(data.labels[index]) for index in episode.classes]
            classes = np.append(classes, range(ways))
        predicted = fit(texts, classes.tolist())([data.texts[row] for row in episode.queries])
        return np.asarray(predicted), np.zeros(len(predicted))

    return lambda data, names: partial(answer, data, names)


def methods(model: Model, data: Path, cache_folder: Path) -> dict[str, Method]:
    minilm = remembered(lambda texts: peers.minilm_onnx(int8=False)(texts))

    @cache
    def minilm_head() -> HeadSettings:
        """Calibrated on the same classes as the bundled model's."""
        from edgefs.export.calibrate import calibrate
        from edgefs.train.variations import gibberish

        sets = [EncodedSet.of(part, minilm) for part in validation_sets(data).values()]
        return calibrate(sets, minilm(gibberish(300)), HeadSettings())

    def regression(encode: peers.Encode) -> Method:
        return fitted_each_episode(peers.with_logistic_regression(encode))

    return {
        "edgefs": with_head(remembered(model.encode), lambda: model.head),
        "MiniLM + our head": with_head(minilm, minilm_head),
        "MiniLM + LR": regression(minilm),
        "Model2Vec + LR": regression(remembered(lambda texts: peers.model2vec(cache_folder)(texts))),
        "WordLlama + LR": regression(remembered(lambda texts: peers.wordllama()(texts))),
        "TF-IDF + LR": fitted_each_episode(peers.fit_tfidf),
        "fastText": fitted_each_episode(peers.fit_fasttext),
        "SetFit": fitted_each_episode(peers.fit_setfit),
    }
