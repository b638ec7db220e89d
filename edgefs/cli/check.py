"""`edgefs check`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edgefs.atomic import atomic_write
from edgefs.classifier_file import is_classifier_file
from edgefs.cli.options import LabelNames, ModelFile
from edgefs.cli.read_options import Encoding, Format, LabelColumn, TextColumn
from edgefs.datasets import read_support
from edgefs.errors import EdgefsError
from edgefs.model import BUNDLED, Model
from edgefs.output.destination import check_destination
from edgefs.records import DEFAULT_ENCODING, ReadOptions, source_name
from edgefs.terminal import printable


def check(
    support: Annotated[Path, Argument(help="Examples: a text and a label each.")],
    html: Annotated[
        Path | None, Option(help="Also write a page with the confusion matrix and a map of the examples.")
    ] = None,
    model: ModelFile = None,
    label_names: LabelNames = True,
    file_format: Format = None,
    encoding: Encoding = DEFAULT_ENCODING,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
) -> None:
    """Tell how well a support set will work, and what to mend in it.

    Example: edgefs check support.jsonl --html report.html
    """
    from edgefs.check.page import report_page
    from edgefs.check.report import Report
    from edgefs.check.terminal import report_lines

    if html and html.suffix.lower() not in (".html", ".htm"):
        raise EdgefsError(f"{html}: end the name of the --html page with .html")
    check_destination(html, [support, model or BUNDLED])
    if is_classifier_file(support):
        raise EdgefsError(f"{support}: an ONNX file, not examples; check the file that it was fitted on")
    records = read_support(support, ReadOptions(file_format, encoding, text_column, label_column))
    report = Report.of(records, Model.load(model), label_names)
    if html:  # First, so that `| head` cannot cut it short.
        with atomic_write(html) as file:
            file.write(report_page(report, Path(source_name(support)).name).encode())
    print("\n".join(report_lines(report, source_name(support))))
    if html:
        print(printable(f"Wrote {html}"))
