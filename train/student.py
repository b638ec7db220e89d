"""A new BiLSTM that starts as the weighted mean of its teacher's single-token vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edgefs.tokenizer import Tokenizer
from edgefs.train.bilstm import BiLstmEncoder, BiLstmSettings
from edgefs.train.checkpoint import Checkpoint, is_checkpoint
from edgefs.train.sources import open_checkpoint
from edgefs.train.teacher import Teacher
from edgefs.train.vocabulary import SPARES, has_english_word_pieces, student_tokenizer

SAMPLE = 100_000
ROW_LENGTH = 4.0
# A token that makes up this share of all tokens starts with half the squared length of a rare one.
COMMON = 2e-3


def choose_student(
    name: str | None, teacher: Teacher, texts: Sequence[str], resumed: Path | None
) -> tuple[Checkpoint, bool]:
    """The named student and whether it is new. With no name, the bundled one if the teacher is English."""
    if name != "new" and (name or has_english_word_pieces(teacher.encoder.tokenizer)):
        return open_checkpoint(name), False
    if resumed and is_checkpoint(resumed):  # The library learns word pieces in no fixed order.
        tokenizer = Checkpoint.load(resumed).encoder.tokenizer
    else:
        tokenizer = student_tokenizer(teacher.encoder.tokenizer, texts)
    return Checkpoint.untrained(new_student(tokenizer, teacher, texts)), True


def new_student(tokenizer: Tokenizer, teacher: Teacher, texts: Sequence[str]) -> BiLstmEncoder:
    vocabulary = tokenizer.vocabulary
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)[: -len(SPARES)]
    sample = texts[:: len(texts) // SAMPLE + 1]
    student = BiLstmEncoder(tokenizer, BiLstmSettings(len(vocabulary)))

    alone = teacher.vectors([token.removeprefix("##") or token for token in tokens]).float()
    # A few texts span too few directions, so the tokens make up the number.
    spread = torch.cat([teacher.vectors(sample).float(), alone[: max(0, SAMPLE // 10 - len(sample))]])
    rows = functional.normalize((alone - alone.mean(0)) @ _principal_axes(spread, student.width))
    ids = np.frombuffer(b"".join(tokenizer.pack(sample)[0]), np.int32)
    shares = torch.tensor(np.bincount(ids, minlength=len(vocabulary))[: len(tokens)] / max(1, len(ids)))
    with torch.no_grad():
        table, mixer, settings = student.table.weight, student.mixer, student.settings
        table[: len(tokens)] = rows * ROW_LENGTH * (COMMON / (COMMON + shares[:, None])).sqrt()
        # The spares stay random: all that they can say is that two texts share a character.
        table[len(tokens) :] = functional.normalize(table[len(tokens) :]) * ROW_LENGTH
        mixer.direct.weight.zero_()
        words_by_head = mixer.direct.weight.view(student.width, settings.heads, -1)[..., : student.width]
        words_by_head += torch.eye(student.width)[:, None] / settings.heads
        mixer.output.weight *= 0.1
        mixer.output.bias.zero_()
    return student


def _principal_axes(vectors: Tensor, count: int) -> Tensor:
    """(width, count), with zero columns where the vectors are narrower than `count`."""
    axes = torch.linalg.eigh(torch.cov(vectors.T))[1].flip(1)[:, :count]
    return functional.pad(axes, (0, count - axes.shape[1]))
