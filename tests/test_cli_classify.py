"""`edgefs classify`: in this process where that will do, and as a process for pipes and signals."""

import csv
import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from edgefs import Classifier, EdgefsError
from edgefs.cli import build_app
from edgefs.output.answers import Answers
from edgefs.output.table import TableWriter
from edgefs.records import ReadOptions, Record
from edgefs.streaming import stream_batches
from edgefs.terminal import display_width

# A query that is one of these gets its label from any model.
TEXTS, LABELS = ["pizza for dinner", "a football match"], ["food", "sport"]
COMMAND = [sys.executable, "-m", "edgefs", "classify", "support.jsonl"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="POSIX pipes and signals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows(
        "support.jsonl", [{"text": text, "label": label} for text, label in zip(TEXTS, LABELS, strict=True)]
    )
    write_rows("queries.jsonl", [{"text": text} for text in TEXTS])


def write(name, content):
    Path(name).write_text(content, encoding="utf-8")


def write_rows(name, rows):
    write(name, "".join(f"{json.dumps(row)}\n" for row in rows))


def run(*options, support="support.jsonl", queries="queries.jsonl"):
    result = CliRunner().invoke(
        build_app(["classify"]), ["classify", support, queries, *options], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result


def answers(*options, **files):
    return [json.loads(line) for line in run(*options, **files).stdout_bytes.splitlines()]


def predictions(*options, **files):
    return [row["prediction"] for row in answers(*options, **files)]


def start(*arguments):
    pipe = subprocess.PIPE
    return subprocess.Popen([*COMMAND, *arguments], stdin=pipe, stdout=pipe, stderr=pipe)


def test_answers_are_the_python_apis():
    texts = [*TEXTS, "who won the cup", " "]
    write_rows("queries.jsonl", [{"text": text} for text in texts])
    expected, rows = Classifier().fit(TEXTS, LABELS).classify(texts), answers()
    assert all(list(row) == ["text", "prediction", "confidence"] for row in rows)
    assert [row["prediction"] for row in rows] == expected.labels.tolist()
    assert [row["confidence"] for row in rows] == pytest.approx(expected.confidence.tolist(), abs=1e-5)


def test_a_querys_own_fields_keep_their_spelling_and_their_place():
    own = '{"id":123456789012345678901234567890, "price": 1.10, "text": "pizza \\ud83d"'
    write("queries.jsonl", f'{own}}}\n{own}, "prediction": 1e400, "input_prediction": [1.0], "top": 2}}\n')
    plain, renamed = run().stdout.splitlines()
    assert plain.startswith(f'{own}, "prediction": "')
    assert '"price": 1.10' in renamed
    assert (
        '"input_input_prediction": 1e400, "input_prediction": [1.0], "input_top": 2, "prediction": "'
        in renamed
    )


def test_tables_in_give_integer_labels_and_string_fields():
    write("support.csv", f"Utterance;Intent\n{TEXTS[0]};1\n{TEXTS[1]};2\n")
    write("queries.csv", f"id,text,confidence\n007,{TEXTS[1]},high\n")
    (row,) = answers(support="support.csv", queries="queries.csv")
    assert (row["id"], row["input_confidence"], row["prediction"]) == ("007", "high", 2)


def test_a_named_column_need_be_in_only_one_file():
    write_rows("other.jsonl", [{"text": TEXTS[0], "Frage": TEXTS[1]}])
    assert predictions("--text-column", "frage", queries="other.jsonl") == ["sport"]
    write("support.csv", f"Frage,Art\n{TEXTS[0]},food\n{TEXTS[1]},sport\n")
    assert predictions("--text-column", "Frage", "--label-column", "Art", support="support.csv") == LABELS
    with pytest.raises(EdgefsError, match='no "typo"'):
        run("--text-column", "typo")


def test_format_and_encoding_go_to_the_file_that_needs_them():
    write("support.dat", f"text,label\n{TEXTS[0]},food\n{TEXTS[1]},sport\n")
    assert predictions("--format", "csv", support="support.dat") == LABELS
    Path("queries.dat").write_text("\n".join(TEXTS), encoding="utf-16")
    options = ["--format", "text", "--encoding", "utf-16", "--support-encoding", "utf-8"]
    assert predictions(*options, queries="queries.dat") == LABELS


def test_fasttext_labels_never_leak_into_queries_unremarked():
    write("labelled.txt", f"__label__food {TEXTS[0]}\n__label__sport {TEXTS[1]}\n")
    assert "Accuracy 100.0%" in run(support="labelled.txt", queries="labelled.txt").stderr
    assert "--format fasttext" in run(queries="labelled.txt").stderr


def test_top_k_and_explain_remain_under_min_confidence():
    write_rows("queries.jsonl", [{"text": "pizza"}, {"text": ""}])
    row, blank = answers("--top-k", "5", "--explain", "--min-confidence", "1")
    assert row["prediction"] is None
    assert [entry["label"] for entry in row["top"]] == LABELS
    assert row["top"][0]["confidence"] == row["confidence"]
    assert row["explanation"]["words"][0]["word"] == "pizza"
    assert row["explanation"]["nearest"][0]["text"] == TEXTS[0]
    assert (blank["top"], blank["explanation"]) == ([], {"words": [], "nearest": []})


def test_a_saved_classifier_stands_for_its_support_set():
    Classifier().fit(TEXTS, LABELS).save("saved.onnx")
    rows = answers("--explain", support="saved.onnx")
    assert [row["prediction"] for row in rows] == LABELS
    assert rows[0]["explanation"]["nearest"][0]["text"] is None
    with pytest.raises(EdgefsError, match="edgefs fit"):
        run("--no-label-names", support="saved.onnx")
    with pytest.raises(EdgefsError, match="order of the arguments"):
        run(queries="saved.onnx")


def test_accuracy_and_cut_texts_are_reported():
    labelled = [
        (TEXTS[0], "FOOD"),
        (TEXTS[1], "food"),
        (TEXTS[1], "music"),
        ("", "food"),
        ("word " * 200_000, None),
    ]
    write_rows("queries.jsonl", [{"text": text, "label": label} for text, label in labelled])
    cut, accuracy = run().stderr.splitlines()
    assert cut.startswith("Cut 1 of 5 queries")
    assert accuracy.startswith("Accuracy 25.0% (1 of 4 labelled queries; 1 got no answer; 1 with a label")


def test_csv_output_has_every_field_and_no_formula():
    formulas = ["=1+1", "+1", "-1+A1", "@SUM(A1)", " =1", "\tx"]
    late = {"text": "é,\n", "=late": -1.5, "prediction": [1, None]}
    write_rows("queries.jsonl", [*({"text": text} for text in formulas), late])
    run("--output", "out.csv", "--top-k", "2", "--explain")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows, last = csv.reader(file)
    assert header == ["text", "'=late", "input_prediction", "prediction", "confidence", "top", "explanation"]
    assert [row[:3] for row in rows] == [[f"'{text}", "", ""] for text in formulas]
    assert last[:3] == ["é,\n", "-1.5", "[1, null]"]


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_a_bad_line_leaves_the_old_output(output):
    write(output, "good")
    write("queries.jsonl", '{"text": "a"}\n{"text":\n')
    with pytest.raises(EdgefsError, match=r"queries.jsonl:2"):
        run("--output", output)
    assert Path(output).read_text() == "good"
    assert len(list(Path().iterdir())) == 3


@pytest.mark.parametrize("name", ["support.jsonl", "queries.jsonl"])
def test_output_never_replaces_an_input(name):
    Path("link.jsonl").hardlink_to(name)
    with pytest.raises(EdgefsError, match=f"{name}: is an input"):
        run("--output", "link.jsonl")


def test_threads_change_neither_order_nor_answers(monkeypatch):
    monkeypatch.setattr("edgefs.cli.classify.CHUNK_TEXTS", 7)
    write_rows("queries.jsonl", [{"id": number, "text": TEXTS[number % 2]} for number in range(100)])
    rows = answers("--threads", "3")
    assert [(row["id"], row["prediction"]) for row in rows] == list(enumerate(LABELS * 50))


@pytest.mark.parametrize("threads", [1, 2])
def test_batches_are_bounded_and_rows_above_a_bad_line_are_delivered(threads):
    write("queries.jsonl", '{"text": "a"}\n' * 25 + f'{{"text": "{"a" * 600_000}"}}\n' * 5 + "oops")
    sizes = []
    with pytest.raises(EdgefsError, match=":31:"):
        stream_batches(Path("queries.jsonl"), ReadOptions(), len, sizes.append, 10, threads)
    assert sizes == [10, 10, 6, 2, 2]


def test_the_table_is_aligned_and_has_no_control_characters():
    terminal, labels = io.StringIO(), ["配送\x1b[2J", None]
    queries = [Record(1, text, None, {}) for text in ("a\x9b\u202e\nb", "長" * 100)]
    TableWriter(terminal, labels[:1], 60).write(Answers(queries, labels, [0.5, 0.25], None, None, 0))
    header, first, second = terminal.getvalue().splitlines()
    assert header == "prediction   confidence  text"
    assert first == "配送\\x1b[2J        0.50  a\\x9b\\u202e b"
    assert second.startswith("(none)             0.25  長")
    assert second.endswith("…")
    assert display_width(second) <= 60


def test_an_error_is_one_printable_line():
    done = subprocess.run([*COMMAND, "-"], input=b'{"\\u001b[2J": 1}', capture_output=True)
    (message,) = done.stderr.decode().splitlines()
    assert done.returncode == 1
    assert message.startswith('edgefs: <stdin>:1: no "text" field or column; found "\\x1b[2J"')


@posix_only
@pytest.mark.parametrize("threads", ["1", "2"])
def test_each_line_is_answered_as_it_arrives_and_ctrl_c_is_quiet(threads):
    with start("-", "--format", "text", "--threads", threads) as process:
        for text, label in zip(TEXTS, LABELS, strict=True):
            process.stdin.write(f"{text}\n".encode())
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["prediction"] == label
        process.send_signal(
            signal.SIGTERM if signal.getsignal(signal.SIGINT) == signal.SIG_IGN else signal.SIGINT
        )
        assert process.stderr.read() == b""
        assert process.wait() > 128


@posix_only
def test_a_closed_pipe_is_quiet():
    write("queries.txt", "pizza\n" * 20_000)
    with start("queries.txt") as process:
        assert b"food" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_command_line_loads_before_numpy_does():
    check = "import sys, edgefs.cli; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "False"
