"""Fitting a classifier to a support file, as `classify` and `fit` both do."""

from edgefs.classifier import Classifier
from edgefs.output.summary import cut_notice
from edgefs.records import Record
from edgefs.terminal import notify


def fit_examples(classifier: Classifier, examples: list[Record]) -> Classifier:
    texts = [example.text for example in examples]
    classifier.fit(texts, [example.label for example in examples if example.label is not None])
    tokenizer = classifier.fitted.model.tokenizer
    if not any(map(str.strip, texts)):
        notify("The support set has no texts, so its classes are known by their names alone.")
    if cut := tokenizer.pack(texts)[1]:
        notify(cut_notice(cut, len(texts), "examples", tokenizer.settings.max_tokens))
    return classifier
