import re

import pytest

from edgefs import EdgefsError


def test_it_reports_each_finding_and_writes_the_page(run_check, write_support, rows, tmp_path):
    rows += [("play some piano music", "weather"), ("", "travel")]
    output = run_check(write_support(rows), "--html", tmp_path / "report.html")
    assert "support.jsonl: 19 examples in 4 classes" in output
    assert re.search(r"19 +weather +music +play some piano music", output)
    assert re.search(r"12, 19 +music, weather +play some piano music", output)
    assert re.search(r"travel +a name and no example", output)
    assert re.search(r"Leave-one-out accuracy: [\d.]+% \(\d+ of 19\)", output)
    assert "Suggested --min-confidence 0" in output
    assert "Warning" not in output
    assert "Confusion matrix" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("play jazz", "music"), ("next song", "music")], "With one class"),
        ([("play jazz", 7)], "With one class"),
        ([("play jazz", 1), ("will it rain", 2)], "No example can be left out"),
        ([("", "music"), ("", "weather")], "No example can be left out"),
        ([("play jazz", "music"), ("", "weather")], "name alone: 1 example"),
        ([("same", "music"), ("same", "weather")] * 3, "Duplicates with conflicting labels (1)"),
        ([("我的包裹在哪里，订单还没有到", 1), ("我忘记了密码", 2)], "Warning: These texts seem"),
    ],
)
def test_tiny_sets_are_explained(run_check, write_support, tmp_path, rows, expected):
    output = run_check(write_support(rows), "--html", tmp_path / "report.html")
    assert expected in output
    assert not re.search(r"\bnan\b", output + (tmp_path / "report.html").read_text("utf-8"))


def test_label_names_can_be_turned_off(run_check, write_support, rows):
    assert "No example can be left out" in run_check(write_support(rows[::6]), "--no-label-names")


def test_control_characters_are_spelt_out(run_check, write_support, rows):
    rows += [("a\x1b[2J\nb\x9b", "red\x1b[31m"), ("a\x1b[2J\nb\x9b", "music")]
    output = run_check(write_support(rows))
    assert "red\\x1b[31m" in output and "a\\x1b[2J b\\x9b" in output
    assert output.replace("\n", "").isprintable()


def test_the_page_never_replaces_an_input(run_check, write_support, rows, tmp_path):
    support = write_support(rows)
    before = support.read_bytes()
    (tmp_path / "link.html").symlink_to(support)
    for page, reason in ((support, "end the name"), (tmp_path / "link.html", "is an input")):
        with pytest.raises(EdgefsError, match=reason):
            run_check(support, "--html", page)
    assert support.read_bytes() == before


def test_a_saved_classifier_is_refused(run_check, tmp_path):
    with pytest.raises(EdgefsError, match="not examples"):
        run_check(tmp_path / "classifier.onnx")
