from collections import Counter

import numpy as np
import pytest

from edgefs.check.findings import ClassResult, ConfusedPair, confused_pairs
from edgefs.check.threshold import Threshold, suggest_threshold


def test_a_clean_set_has_nothing_to_mend(report_of, rows):
    report = report_of(rows)
    assert report.accuracy > 0.9
    assert not (report.suspects or report.conflicts or report.foreign)
    assert not any(result.needs_examples for result in report.classes)


def test_a_flipped_label_is_found_with_its_line(report_of, rows):
    rows[11] = (rows[11][0], "weather")
    report = report_of([("", "cooking"), *rows])
    examples = report.examples
    assert [(examples.lines[s.row], examples.labels[s.likely_class]) for s in report.suspects] == [
        (13, "music")
    ]
    assert examples.labels[report.classes[0].place] == "weather"


def test_only_duplicates_with_another_label_conflict(report_of, rows):
    extra = [(rows[0][0], " WEATHER"), ("Play some JAZZ music!", "cooking"), (rows[6][0], "cooking")]
    assert report_of(rows + extra).conflicts == [[6, 19]]


def test_a_pair_is_listed_once_in_its_commoner_direction():
    counts = Counter({(0, 0): 9, (0, 1): 1, (1, 0): 2, (2, 3): 2, (3, 2): 2, (3, 0): 1})
    assert confused_pairs(counts) == [
        ConfusedPair(2, 3, 2, 2),
        ConfusedPair(1, 0, 2, 1),
        ConfusedPair(3, 0, 1, 0),
    ]


@pytest.mark.parametrize(
    ("distinct", "accuracy", "needs"),
    [(0, None, True), (2, 1.0, True), (3, 1.0, False), (5, 0.4, True), (5, 0.6, False), (30, 0.4, False)],
)
def test_small_and_weak_classes_need_examples(distinct, accuracy, needs):
    assert ClassResult(0, 30, distinct, accuracy).needs_examples is needs


def answers(*groups):
    """From (confidence, right, how many)."""
    confidence, right, counts = zip(*groups, strict=True)
    return np.repeat(confidence, counts), np.repeat(right, counts)


def test_the_threshold_is_the_lowest_that_reaches_the_target():
    found = suggest_threshold(*answers((0.62, False, 10), (0.62, True, 10), (0.9, True, 20)))
    assert found == Threshold(0.65, answered=0.5, accuracy=1.0)


@pytest.mark.parametrize(("confidence", "expected"), [(0.32, 0.3), (0.99, 0.5)])
def test_an_accurate_set_gets_a_threshold_that_costs_little(confidence, expected):
    assert suggest_threshold(*answers((confidence, True, 20))) == Threshold(expected, 1.0, 1.0)


def test_short_of_the_target_only_a_threshold_that_helps_is_suggested():
    assert suggest_threshold(*answers((0.82, False, 10), (0.82, True, 5))) is None
    found = suggest_threshold(*answers((0.3, False, 20), (0.82, False, 4), (0.82, True, 16)))
    assert found == Threshold(0.8, answered=0.5, accuracy=0.8)


def test_a_few_lucky_answers_do_not_set_the_threshold():
    found = suggest_threshold(*answers((0.52, False, 20), (0.52, True, 20), (0.99, True, 3)))
    assert found is None
    assert suggest_threshold(*answers((0.9, True, 9))) is None
