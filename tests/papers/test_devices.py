"""Training off the CPU. The meta device holds no values, so any step that asks for one fails on it."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from edgefs.train.checkpoint import Checkpoint
from edgefs.train.loop import make_optimizers, run
from edgefs.train.recipe import Recipe
from edgefs.train.row_rms import RowRms

RUNS = [(method, kind) for method in ("tart", "paper", "amgs") for kind in ("bilstm", "bert")]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture
def build(fasttext_files, tiny_transformer, data):
    def make(method, kind, device):
        source = (
            {"encoder": tiny_transformer()}
            if kind == "bert"
            else {"embeddings": str(fasttext_files / "words.vec")}
        )
        sizes = {
            "episodes": 2,
            "episodes_a_step": 2,
            "max_epochs": 1,
            "ways": 3,
            "shots": (2,),
            "max_tokens": 4,
        }
        if method == "amgs":
            recipe = Recipe.of("amgs", "device", inner_steps=1, **source, **sizes)
        else:
            recipe = Recipe.of("tart", "paper" if method == "paper" else "device", **source, **sizes)
        start = recipe.start(data.texts).to(torch.device(device))
        return recipe.objective(start, data, data), recipe.schedule(start)

    return make


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.names.add(str(function))
        return function(*args, **kwargs or {})


@pytest.mark.parametrize(("method", "kind"), RUNS)
def test_a_step_asks_the_device_for_no_value(build, method, kind, monkeypatch):
    # Neither autocast nor fused Adam knows the meta device.
    monkeypatch.setattr(torch, "autocast", lambda *args, **kwargs: torch.enable_grad())
    monkeypatch.setattr(torch.optim.Adam, "step", lambda self: None)
    objective, _ = build(method, kind, "meta")
    with Operations() as operations:
        figures = objective.backward(next(objective.batches(np.random.default_rng(0))))
    assert figures["loss"].is_meta
    assert not any("check_errors" in name or "svd" in name for name in operations.names)


def test_the_tables_optimiser_treats_a_dense_gradient_as_a_sparse_one():
    tables = [
        torch.nn.Embedding.from_pretrained(torch.eye(6, 3), False, sparse=sparse) for sparse in (True, False)
    ]
    for table in tables:
        optimizer = RowRms(table.parameters(), 0.1)
        for ids in ([0, 1, 1], [4], [1, 4]):
            optimizer.zero_grad()
            (table(torch.tensor(ids)) - 2).square().sum().backward()
            optimizer.step()
    torch.testing.assert_close(tables[0].weight, tables[1].weight)


@needs_cuda
@pytest.mark.parametrize(("method", "kind"), RUNS)
def test_a_cuda_step_never_waits_and_its_checkpoint_opens_on_a_cpu(build, method, kind, data, tmp_path):
    objective, schedule = build(method, kind, "cuda")
    run(objective, schedule, tmp_path)
    assert np.isfinite(Checkpoint.load(tmp_path).encoder.encode(data.texts)).all()
    optimizers = make_optimizers(objective.train(), schedule)
    torch.cuda.set_sync_debug_mode("error")
    try:
        objective.backward(next(objective.batches(np.random.default_rng(0))))
        for optimizer in optimizers:
            optimizer.step()
    finally:
        torch.cuda.set_sync_debug_mode("default")
