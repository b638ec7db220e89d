import re
from html.parser import HTMLParser

import numpy as np
import pytest

from edgefs.check import example_map, matrix
from edgefs.check.page import report_page
from edgefs.check.tsne import principal_plane, tsne

MARKUP = '</title></svg><script>alert(1)</script><img src="x"> $size &amp;'


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def count(self, name):
        return sum(tag == name for tag, _ in self.elements)


def test_the_page_has_a_matrix_and_two_maps_of_every_example(report_of, rows):
    page = Page(report_page(report_of(rows), "support.jsonl"))
    assert page.count("svg") == 3
    assert page.count("circle") == 2 * len(rows)
    assert re.search(r"music → music: \d of 6", page.text)


def test_users_text_stays_text_and_nothing_is_loaded(report_of, rows):
    rows += [(MARKUP, MARKUP), (MARKUP, "music"), ("half a pair \ud83d \x1b \u202e", MARKUP)]
    source = report_page(report_of(rows), MARKUP)
    page = Page(source)
    assert MARKUP in page.text
    assert not page.count("script") and not page.count("img")
    assert not any({"src", "href"} & attributes.keys() for _, attributes in page.elements)
    assert not re.search("url\\(|@import|[\ud83d\x1b\u202e]", source)


def test_a_large_set_is_pictured_by_its_confused_classes_and_a_sample(report_of, rows, monkeypatch):
    monkeypatch.setattr(matrix, "MAX_CLASSES", 2)
    monkeypatch.setattr(example_map, "MAX_POINTS", 8)
    rows[11] = (rows[11][0], "weather")
    report = report_of(rows)
    assert {report.examples.labels[place] for place in matrix.pictured_classes(report)} == {
        "weather",
        "music",
    }
    page = Page(report_page(report, "support.jsonl"))
    assert page.count("circle") == 2 * 8
    assert "Of the 3 classes, 2 are drawn" in page.text


@pytest.mark.parametrize("size", [2, 30])
def test_tsne_keeps_clusters_together(size):
    rng, classes = np.random.default_rng(0), np.arange(4).repeat(size)
    points = (np.eye(32)[classes] + rng.normal(0, 0.05, (len(classes), 32))).astype(np.float32)
    positions = tsne(points, principal_plane(points))
    distances = np.linalg.norm(positions[:, None] - positions, axis=-1)
    assert (classes[distances.argsort(axis=1)[:, 1]] == classes).all()


def test_tsne_survives_identical_points():
    points = np.ones((6, 8), np.float32)
    assert np.isfinite(tsne(points, principal_plane(points))).all()
