"""Distillation: the student's vector of a text is pulled towards its teacher's."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edgefs.batching import equal_length_batches
from edgefs.episodes import Rows
from edgefs.errors import EdgefsError
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.encoder import Encoder
from edgefs.train.fingerprint import fingerprint
from edgefs.train.hardware import mixed_precision
from edgefs.train.loop import Objective, Schedule
from edgefs.train.teacher import Teacher
from edgefs.train.variations import Variations, misspell

BATCH_TOKENS = 3072
MIN_TEXTS = 10
MAX_HELD_OUT = 2000
MISSPELT_SHARE = 0.1
ALIGNMENT_SAMPLE = 50_000
# The same for every text, whatever its batch's size. It matters only beside an episode's loss, which a
# batch of some 200 texts then outweighs 15 to 1.
TEXT_WEIGHT = 0.075


def distillation_schedule(new_student: bool, max_epochs: int, rate: float | None, seed: int) -> Schedule:
    """A trained student takes smaller steps, to keep what it knows."""
    return Schedule(max_epochs, rate or (2e-3 if new_student else 7e-4), seed=seed)


class Distillation(Objective):
    """Learns from the texts of `sources`, `variations` more made from them, and each word alone."""

    metric = "cosine"

    def __init__(
        self,
        checkpoint: Checkpoint,
        teacher: Teacher,
        sources: Sequence[Sequence[str]],
        variations: int,
        seed: int,
        centre: bool = False,
    ) -> None:
        super().__init__(checkpoint)
        rng = random.Random(seed)
        given = _teachable(self.encoder, [text for source in sources for text in source])
        if len(given) < MIN_TEXTS:
            raise EdgefsError(
                f"distilling needs at least {MIN_TEXTS} different texts in a script that the student reads, "
                f"and found {len(given)}; for another language, name a multilingual --teacher"
            )
        rng.shuffle(given)
        held_out = min(MAX_HELD_OUT, len(given) // MIN_TEXTS)
        words = sorted(token for token in self.encoder.tokenizer.vocabulary if token[0] not in "#[")
        texts = _teachable(self.encoder, [*given, *Variations(sources, seed).draw(variations), *words])
        clean = rng.sample(range(held_out, len(texts)), int(MISSPELT_SHARE * (len(texts) - held_out)))

        self.fingerprint = fingerprint(texts, [teacher.key, centre])
        self._store = self.encoder.store(texts + [misspell(texts[row], rng) for row in clean])
        self._targets = _aligned(teacher.vectors(texts), self.encoder, texts, centre).to(self.encoder.device)
        self._target_rows = np.concatenate([np.arange(len(texts)), np.array(clean, np.int64)])
        self._held_out = texts[:held_out]
        self._rows = np.arange(held_out, len(self._store))
        self.steps = sum(1 for _ in equal_length_batches(self._store.lengths[self._rows], BATCH_TOKENS))

    def batches(self, rng: np.random.Generator) -> Iterator[Rows]:
        rows = rng.permutation(self._rows)
        batches = list(equal_length_batches(self._store.lengths[rows], BATCH_TOKENS))
        return (rows[batches[index]] for index in rng.permutation(len(batches)))

    def backward(self, batch: Rows) -> dict[str, Tensor]:
        with mixed_precision(self.encoder.device):
            vectors = self.encoder(*self._store.batch(batch))
        cosines = (vectors * self._targets[self._target_rows[batch]]).sum(dim=1)
        (-cosines.sum() * TEXT_WEIGHT).backward()
        return {"cosine": cosines.mean()}

    def validate(self) -> float:
        targets = self._targets[: len(self._held_out)].float().cpu().numpy()
        return float((self.encoder.encode(self._held_out) * targets).sum(axis=1).mean())


def _teachable(student: Encoder, texts: Sequence[str]) -> list[str]:
    """The distinct texts, less blank ones and those with spare tokens, which a teacher would merge."""
    tokenizer = student.tokenizer
    first_spare = len(tokenizer.vocabulary) - tokenizer.settings.spare_tokens
    distinct = dict.fromkeys(text.encode(errors="ignore").decode().strip() for text in texts)
    return [
        text
        for text, ids in zip(distinct, tokenizer.pack(distinct)[0], strict=True)
        if ids and (text.isascii() or np.frombuffer(ids, np.int32).max() < first_spare)
    ]


def _aligned(taught: Tensor, student: Encoder, texts: Sequence[str], centre: bool) -> Tensor:
    """The teacher's vectors, moved and turned to lie as near the student's as they can (Procrustes).

    So a student goes on from where it is, whichever teacher it had before and however wide this one is.
    With `centre` their mean goes to zero instead, so that unrelated texts have a cosine near zero.
    """
    step = len(texts) // ALIGNMENT_SAMPLE + 1
    sample, own = taught[::step].float(), torch.from_numpy(student.encode(texts[::step]))
    left, _, right = torch.linalg.svd((sample - sample.mean(0)).T @ own, full_matrices=False)
    turned = (sample - sample.mean(0)) @ left @ right
    scale = (own - own.mean(0)).norm() / turned.norm()
    rotation = left @ right * scale
    shift = (0 if centre else own.mean(0)) - sample.mean(0) @ rotation
    return torch.cat(
        [functional.normalize(p.float() @ rotation + shift).half() for p in taught.split(65_536)]
    )
