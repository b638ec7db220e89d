import numpy as np
import pytest

from edgefs import Classifier
from edgefs.check import held_out, wording


def assert_same_as_refitting(report, rows, label_names):
    examples, held = report.examples, report.held
    for part in held_out.split_folds(examples):
        gone = {examples.lines[row] for row in part}
        texts = ["" if line in gone else text for line, (text, _) in enumerate(rows, 1)]
        classifier = Classifier(label_names=label_names).fit(texts, [label for _, label in rows])
        queries, entries = [examples.texts[row] for row in part], np.searchsorted(held.rows, part)
        expected = classifier.classify(queries)
        given = classifier.predict_proba(queries)[np.arange(len(part)), held.given[entries]]
        assert held.predicted[entries].tolist() == expected.top_classes[:, 0].tolist()
        assert held.confidence[entries] == pytest.approx(expected.confidence, abs=1e-4)
        assert held.given_probability[entries] == pytest.approx(given, abs=1e-4)


@pytest.mark.parametrize("label_names", [True, False])
def test_each_answer_is_that_of_a_classifier_fitted_without_the_example(report_of, rows, label_names):
    report = report_of(rows[::2], label_names)
    assert report.held.one_at_a_time and report.held.folds == 9
    assert_same_as_refitting(report, rows[::2], label_names)


def test_an_only_example_is_tested_against_its_class_name(report_of, rows):
    rows = [rows[0], rows[6], rows[7], ("", "cooking")]
    report = report_of(rows)
    assert report.held.rows.tolist() == [0, 1, 2]
    assert "name alone: 1 example" in wording.method_notes(report)[0]
    assert_same_as_refitting(report, rows, label_names=True)


def test_an_only_example_with_no_name_is_not_tested(report_of, rows):
    report = report_of(rows[5:], label_names=False)
    assert report.held.rows.tolist() == list(range(1, 13))
    assert wording.method_notes(report) == ["Not tested: 1 example whose class would have nothing left."]


def test_copies_do_not_vouch_for_each_other(report_of, rows):
    report = report_of([*rows, ("Will it  rain tomorrow?", "weather")])
    assert [0, 18] in [part.tolist() for part in held_out.split_folds(report.examples)]
    assert report.held.confidence[0] == pytest.approx(report_of(rows).held.confidence[0])


def test_a_disputed_text_can_empty_a_class(report_of, rows):
    report = report_of([*rows, (rows[0][0], "aardvark")], label_names=False)
    assert report.held.rows.tolist() == list(range(18))
    assert report.examples.labels[report.held.predicted[0]] == "weather"


def test_past_the_budget_folds_share_out_each_class_and_the_report_says_so(report_of, rows, monkeypatch):
    monkeypatch.setattr(held_out, "FIT_BUDGET", 0)
    monkeypatch.setattr(held_out, "BLOCK_SCORES", 6)
    report = report_of(rows)
    assert len(report.held.rows) == len(rows)
    assert all(report.examples.count_by_class(p).max() <= 2 for p in held_out.split_folds(report.examples))
    assert wording.accuracy_name(report) == "5-fold accuracy"
    assert "5 parts" in wording.method_notes(report)[0]
    assert_same_as_refitting(report, rows, label_names=True)
