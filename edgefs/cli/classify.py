"""`edgefs classify`"""

import json
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument

from edgefs.classifier import CHUNK_TEXTS, Classifier
from edgefs.cli.options import LabelNames, ModelFile
from edgefs.records import ReadOptions, read_records


def classify(
    support: Annotated[Path, Argument(help="Examples: a text and a label each.")],
    queries: Annotated[Path, Argument(help="The texts to classify.")],
    model: ModelFile = None,
    label_names: LabelNames = True,
) -> None:
    """Label each query with one of the support set's classes.

    Example: edgefs classify support.jsonl queries.jsonl
    """
    examples = list(read_records(support, ReadOptions(), labelled=True))
    classifier = Classifier(model, label_names=label_names)
    classifier.fit([example.text for example in examples], [example.label for example in examples])
    records = read_records(queries, ReadOptions(), labelled=False)
    while chunk := list(islice(records, CHUNK_TEXTS)):
        found = classifier.classify([record.text for record in chunk])
        for record, label, confidence in zip(
            chunk, found.labels.tolist(), found.confidence.tolist(), strict=True
        ):
            print(json.dumps(record.fields | {"prediction": label, "confidence": round(confidence, 6)}))
