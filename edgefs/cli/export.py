"""`edgefs export`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edgefs.cli.next_step import print_next
from edgefs.cli.options import DEFAULT_CHECKPOINT, GroupBy
from edgefs.datasets import read_labelled
from edgefs.records import ReadOptions


def export(
    checkpoint: Annotated[Path, Argument(help="A folder from `train` or `distill`.")] = DEFAULT_CHECKPOINT,
    quantize: Annotated[bool, Option("--quantize", help="int8: a quarter of the size, and faster.")] = False,
    out: Annotated[Path, Option(help="The model file to write.")] = Path("model.onnx"),
    calibrate_on: Annotated[
        list[Path] | None, Option(help="Labelled texts on which to calibrate the head. May be repeated.")
    ] = None,
    group_by: GroupBy = None,
) -> None:
    """Write a checkpoint as one ONNX file, checked against it.

    Example: edgefs export --quantize
    """
    from edgefs.export import exporter
    from edgefs.train.checkpoint import Checkpoint

    calibration = [read_labelled([path], ReadOptions(), group_by) for path in calibrate_on or []]
    parity = exporter.export(Checkpoint.load(checkpoint), out, quantize, calibration)
    print(f"Wrote {out}: {out.stat().st_size / 1e6:.2f} MB, {'int8' if quantize else 'float32'}")
    print(
        f"Against the checkpoint: {parity.agreement:.1%} of predictions agree, "
        f"lowest cosine {parity.lowest_cosine:.5f}, largest error {parity.largest_error:.1e}"
    )
    print_next("classify", "support.jsonl", "queries.jsonl", "--model", out)
