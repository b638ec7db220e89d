"""The code on the deployment and Python pages, run as it is printed."""

import json
import subprocess
import sys

import pandas as pd
from numpy.testing import assert_allclose

from edgefs import Classifier

WITHOUT_EDGEFS = "import sys; sys.modules['edgefs'] = None\n"


def test_the_port_agrees_with_edgefs_and_never_imports_it(saved, varied_texts, python_blocks):
    live, path = saved
    (port,) = python_blocks("deployment.md")
    output = subprocess.check_output([sys.executable, "-c", WITHOUT_EDGEFS + port, path, *varied_texts])
    labels, confidence = zip(*map(json.loads, output.splitlines()), strict=True)
    expected = live.classify(varied_texts)
    assert list(labels) == expected.labels.tolist()
    assert_allclose(confidence, expected.confidence, atol=1e-5)


def test_the_python_page_ends_with_dask_labelling_every_partition(python_blocks, varied_texts, tmp_path):
    *first_steps, dask_recipe = python_blocks("python.md")
    (tmp_path / "queries").mkdir()
    queries = pd.DataFrame({"text": varied_texts})
    for part in range(3):
        queries[part::3].to_parquet(tmp_path / f"queries/{part}.parquet")
    for script in ("\n".join(first_steps), dask_recipe):
        (tmp_path / "script.py").write_text(script, encoding="utf-8")
        subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True)
    labelled = pd.read_parquet(tmp_path / "labelled").sort_index()
    expected = Classifier.load(tmp_path / "classifier.onnx").classify(varied_texts)
    assert labelled["prediction"].fillna("").tolist() == [label or "" for label in expected.labels]
    assert_allclose(labelled["confidence"], expected.confidence, atol=1e-5)
