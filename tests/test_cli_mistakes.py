"""Options as a new user gives them."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner, Result

from edgefs import EdgefsError
from edgefs.cli import build_app

TABLE = "text,label\npizza for dinner,0.0\npasta,0\na football match,1.0\ntennis,1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.csv").write_text(TABLE)


def run(command: str) -> Result:
    arguments = command.split()
    return CliRunner().invoke(build_app(arguments[:1]), arguments, catch_exceptions=False)


def test_fit_does_not_replace_a_data_file():
    Path("q.csv").write_text("kept")
    with pytest.raises(EdgefsError, match=r"end its name with \.onnx"):
        run("fit s.csv --out q.csv")
    assert Path("q.csv").read_text() == "kept"


@pytest.mark.parametrize("output", ["o.json", "csv", "JSON", ".tsv"])
def test_an_output_that_would_mislead_is_refused(output):
    with pytest.raises(EdgefsError, match=r"end the name with \.jsonl"):
        run(f"classify s.csv s.csv --output {output}")
    assert not Path(output).exists()


def test_gold_labels_from_pandas_count():
    assert "Accuracy 100.0% (4 of 4" in run("classify s.csv s.csv").stderr


def test_eval_says_when_its_episodes_are_smaller_than_asked():
    assert "5-way 10-shot; running 2-way 1-shot" in run("eval s.csv --shots 10 --ways 5").stderr
    assert "Too few" not in run("eval s.csv --shots 1").stderr


@pytest.mark.parametrize("queries", ["pasta\n", "text\npasta\n", "id\ttext\n1\tpasta\n"])
@pytest.mark.parametrize("support", [TABLE.replace(",", "\t"), "__label__0\tpasta\n__label__1\ttennis\n"])
def test_format_goes_to_each_txt_file_that_looks_like_it(support, queries):
    Path("s.txt").write_text(support, encoding="utf-16")
    Path("q.txt").write_text("text\npasta\n" if "__label__" in support else queries)
    answer = json.loads(run("classify s.txt q.txt --support-encoding utf-16 --format tsv").stdout)
    assert (answer["text"], answer["prediction"]) == ("pasta", 0)
