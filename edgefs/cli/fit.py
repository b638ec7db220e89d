"""`edgefs fit`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edgefs.classifier import Classifier
from edgefs.classifier_file import is_classifier_file
from edgefs.cli.examples import fit_examples
from edgefs.cli.next_step import print_next
from edgefs.cli.options import LabelNames, ModelFile
from edgefs.cli.read_options import Encoding, Format, LabelColumn, TextColumn
from edgefs.datasets import read_support
from edgefs.errors import EdgefsError
from edgefs.model import BUNDLED
from edgefs.output.destination import check_onnx_destination
from edgefs.records import DEFAULT_ENCODING, ReadOptions


def fit(
    support: Annotated[Path, Argument(help="Examples: a text and a label each.")],
    out: Annotated[Path, Option(help="The classifier file to write; it ends in .onnx.")],
    model: ModelFile = None,
    label_names: LabelNames = True,
    keep_text: Annotated[
        bool, Option("--keep-text", help="Store the examples' texts, so that --explain can quote them.")
    ] = False,
    file_format: Format = None,
    encoding: Encoding = DEFAULT_ENCODING,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
) -> None:
    """Save a classifier as one ONNX file, for Python, a phone or a browser.

    Example: edgefs fit support.jsonl --out classifier.onnx
    """
    check_onnx_destination(out, [support, model or BUNDLED])
    if is_classifier_file(support):
        raise EdgefsError(f"{support}: an ONNX file, not examples; a model goes after --model")
    examples = read_support(support, ReadOptions(file_format, encoding, text_column, label_column))
    classifier = fit_examples(Classifier(model, label_names=label_names), examples)
    classifier.save(out, keep_text)
    classes = classifier.fitted.support.classes
    print(
        f"Wrote {out}: {len(classes):,} classes from {sum(len(known.vectors) for known in classes):,} "
        f"examples, {'with' if keep_text else 'without'} their texts"
    )
    print_next("classify", out, "queries.jsonl")
