"""`edgefs export`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edgefs.cli.next_step import print_next
from edgefs.cli.options import DEFAULT_CHECKPOINT, GroupBy
from edgefs.cli.read_options import Encoding, Format, LabelColumn, TextColumn
from edgefs.output.destination import check_onnx_destination
from edgefs.records import DEFAULT_ENCODING, ReadOptions


def export(
    source: Annotated[
        str, Argument(help="A folder from `train` or `distill`, or a Hugging Face name or folder.")
    ] = str(DEFAULT_CHECKPOINT),
    quantize: Annotated[bool, Option("--quantize", help="int8: a quarter of the size, and faster.")] = False,
    out: Annotated[Path, Option(help="The model file to write.")] = Path("model.onnx"),
    calibrate_on: Annotated[
        list[Path] | None, Option(help="Labelled texts on which to calibrate the head. May be repeated.")
    ] = None,
    group_by: GroupBy = None,
    file_format: Format = None,
    encoding: Encoding = DEFAULT_ENCODING,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
) -> None:
    """Write a checkpoint or a sentence transformer as one ONNX file, checked against it.

    Example: edgefs export --quantize

    With no training: edgefs export sentence-transformers/all-MiniLM-L6-v2 --quantize
    """
    from edgefs.datasets import read_labelled
    from edgefs.export import exporter
    from edgefs.train.sources import open_checkpoint

    in_source = [file for file in Path(source).glob("*") if file.suffix != ".onnx"]
    check_onnx_destination(out, [Path(source), *in_source, *(calibrate_on or [])])
    options = ReadOptions(file_format, encoding, text_column, label_column)
    calibration = [read_labelled([path], options, group_by) for path in calibrate_on or []]
    checkpoint = open_checkpoint(source)
    parity = exporter.export(checkpoint, out, quantize, calibration)
    print(f"Wrote {out}: {out.stat().st_size / 1e6:.2f} MB, {'int8' if quantize else 'float32'}")
    print(
        f"Against the checkpoint: {parity.agreement:.1%} of predictions agree, "
        f"lowest cosine {parity.lowest_cosine:.5f}, largest error {parity.largest_error:.1e}"
    )
    if checkpoint.fixed_head:
        print("It keeps the paper's head, whose confidence is not calibrated.")
    print_next("classify", "support.jsonl", "queries.jsonl", "--model", out)
