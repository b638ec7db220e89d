"""`edgefs classify`"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edgefs.classifier import Classifier
from edgefs.classifier_file import is_classifier_file
from edgefs.cli.examples import fit_examples
from edgefs.cli.options import LabelNames, ModelFile
from edgefs.cli.read_options import Encoding, Format, LabelColumn, TextColumn
from edgefs.cli.two_inputs import query_options, support_options
from edgefs.datasets import read_support
from edgefs.errors import EdgefsError
from edgefs.explain import Explainer
from edgefs.model import BUNDLED
from edgefs.output.answers import Answers
from edgefs.output.destination import check_destination, open_destination
from edgefs.output.summary import Summary
from edgefs.records import DEFAULT_ENCODING, STDIN, ReadOptions
from edgefs.scoring import CHUNK_TEXTS
from edgefs.streaming import stream_batches
from edgefs.terminal import notify

MAX_THREADS = 256
# With --top-k and --explain, batches shrink so that each stays small and soon done.
RANKED_CLASSES_A_BATCH = 1 << 15
EXPLANATIONS_A_BATCH = 32
# A thread back from the encoder waits this long for one that is parsing. Python's 5 ms outlasts a batch.
THREAD_SWITCH_SECONDS = 1e-4


def classify(
    support: Annotated[
        Path, Argument(help="Examples, a text and a label each; or a classifier from `edgefs fit`.")
    ],
    queries: Annotated[Path, Argument(help="The texts to classify; - is standard input.", allow_dash=True)],
    model: ModelFile = None,
    output: Annotated[
        Path | None,
        Option(help="Write to this file: .jsonl, .csv or .tsv.", show_default="standard output"),
    ] = None,
    min_confidence: Annotated[
        float, Option(min=0, max=1, metavar="X", help="Predict null where the confidence is lower.")
    ] = 0.0,
    top_k: Annotated[int | None, Option(min=1, metavar="K", help="Add the K best classes.")] = None,
    explain: Annotated[
        bool, Option("--explain", help="Add the words that drove each answer, and the nearest examples.")
    ] = False,
    label_names: LabelNames = True,
    threads: Annotated[int, Option(min=1, max=MAX_THREADS, metavar="N", help="Cores to use.")] = 1,
    file_format: Format = None,
    encoding: Encoding = DEFAULT_ENCODING,
    support_encoding: Annotated[
        str | None, Option(help="The support set's encoding.", show_default="the same as --encoding")
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
) -> None:
    """Label each query with one of the support set's classes.

    Example: edgefs classify support.jsonl queries.jsonl
    """
    if support == queries == STDIN:
        raise EdgefsError("the support set and the queries cannot both be standard input")
    output = None if output == STDIN else output
    check_destination(output, [support, queries, model or BUNDLED])
    given = ReadOptions(file_format, encoding, text_column, label_column)
    if is_classifier_file(support):
        if model or not label_names:
            raise EdgefsError(
                f"{support}: a saved classifier has its model and label names settled; "
                "give --model and --no-label-names to `edgefs fit`"
            )
        classifier, examples = Classifier.load(support, min_confidence=min_confidence), []
    else:
        options = replace(support_options(given, support, queries), encoding=support_encoding or encoding)
        examples = read_support(support, options)
        classifier = fit_examples(
            Classifier(model, label_names=label_names, min_confidence=min_confidence), examples
        )
    options = query_options(given, support, queries, examples)
    del examples

    classes = classifier.classes_.tolist()
    summary = Summary(classes, classifier.fitted.model.tokenizer.settings.max_tokens)
    answer = partial(Answers.of, classifier, top_k, Explainer(classifier) if explain else None)
    ranked = min(top_k or 1, len(classes))
    batch_size = min(EXPLANATIONS_A_BATCH if explain else CHUNK_TEXTS, RANKED_CLASSES_A_BATCH // ranked)
    if threads > 1:
        sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    with open_destination(output, classes, top_k is not None, explain) as write:

        def deliver(answers: Answers) -> None:
            write(answers)
            summary.add(answers)

        stream_batches(queries, options, answer, deliver, batch_size, threads)
    for note in summary.notes():
        notify(note)
