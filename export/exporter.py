"""Calibrate, write and check: all of `edgefs export`."""

from collections.abc import Sequence
from pathlib import Path

from edgefs.atomic import atomic_write
from edgefs.episodes import LabelledSet
from edgefs.errors import EdgefsError
from edgefs.evaluation import EncodedSet
from edgefs.export.calibrate import calibrate
from edgefs.export.centring import centred
from edgefs.export.model_file import model_file
from edgefs.export.parity import Parity, check_parity
from edgefs.export.probe import read_probe, understands
from edgefs.model import Model
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.variations import gibberish


def export(checkpoint: Checkpoint, out: Path, int8: bool, calibration: Sequence[LabelledSet] = ()) -> Parity:
    """Unless it is a paper's, the head is calibrated on the probe and `calibration` or the validation set."""
    probe = read_probe()
    checkpoint = centred(checkpoint, probe.texts)
    encoder, head = checkpoint.encoder, checkpoint.head_settings()
    if not checkpoint.fixed_head:
        english, *sets = (EncodedSet.of(data, encoder.encode) for data in (probe, *calibration))
        if checkpoint.validation and not calibration:
            sets.append(checkpoint.validation)
        nonsense = encoder.encode(gibberish(300))
        if understands(english):
            head = calibrate([english, *sets], nonsense, head)
        else:
            head = calibrate(sets, nonsense, head, strangers=[english])
    elif calibration:
        raise EdgefsError(
            "this checkpoint keeps its paper's head, so there is nothing for --calibrate-on to do"
        )
    content = model_file(checkpoint, head, int8)
    parity = check_parity(encoder, Model(content, out), probe, int8)
    with atomic_write(out) as file:
        file.write(content)
    return parity
