"""Maps of the examples before and after TART's transform, as SVG."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from edgefs.check.held_out import fit_folds, split_folds
from edgefs.check.markup import as_html
from edgefs.check.matrix import CHARACTER_WIDTH
from edgefs.check.report import Report
from edgefs.check.tsne import Points, principal_plane, tsne
from edgefs.episodes import Rows
from edgefs.head import cosine_scores, normalize
from edgefs.terminal import display_width, shortened

MIN_POINTS, MAX_POINTS = 4, 400
SIDE, BORDER = 540, 30
NAME_CHARACTERS = 24
MAX_COVERED_DOTS = 2


@dataclass(frozen=True)
class ExampleMap:
    classes: list[int]  # A class's place here chooses its colour.
    entries: Rows  # Places in the report's `held`.
    before: Points
    after: Points

    @classmethod
    def of(cls, report: Report, classes: list[int]) -> "ExampleMap | None":
        """Of an even sample from `classes`; None if they have too few tested examples."""
        entries = _even_sample(report.held.given, classes)
        if len(entries) < MIN_POINTS:
            return None
        rows = report.held.rows[entries]
        vectors = report.examples.vectors[rows]
        before = tsne(vectors, principal_plane(vectors))
        return cls(classes, entries, before, tsne(_transformed(report, rows), before))


def map_svg(report: Report, found: ExampleMap, positions: Points) -> str:
    low, high = positions.min(axis=0), positions.max(axis=0)
    pixels = SIDE / 2 + (positions - (low + high) / 2) * (SIDE - 2 * BORDER) / ((high - low).max() + 1e-9)
    radius, font = 6 if len(pixels) <= 100 else 3.5, 13 if len(found.classes) <= 20 else 9
    parts = [*_dots(report, found, pixels, radius), *_names(report, found, pixels, radius, font)]
    return (
        f'<svg class="map" viewBox="0 0 {SIDE} {SIDE}" font-size="{font}" role="img" '
        f'aria-label="Map of the examples">{"".join(parts)}</svg>'
    )


def _dots(report: Report, found: ExampleMap, pixels: Points, radius: float) -> Iterator[str]:
    held, examples = report.held, report.examples
    for entry, (x, y) in zip(found.entries, pixels, strict=True):
        row, given, predicted = held.rows[entry], held.given[entry], held.predicted[entry]
        answer, ring = (f" → {examples.labels[predicted]}", " missed") if predicted != given else ("", "")
        tip = as_html(f"Line {examples.lines[row]}, {examples.labels[given]}{answer}: {examples.texts[row]}")
        yield (
            f'<circle class="c{found.classes.index(given)}{ring}" cx="{x:.1f}" cy="{y:.1f}" r="{radius}">'
            f"<title>{tip}</title></circle>"
        )


def _names(report: Report, found: ExampleMap, pixels: Points, radius: float, font: int) -> Iterator[str]:
    """Each near its class's middle, over few dots. One with no room shows only when its class is picked."""
    offsets = font * np.array([(x, y) for y in (-1.2, 1.2, -2.2, 2.2, -3.2, 3.2) for x in (0, -2, 2)])
    boxes = np.empty((0, 2, 2))  # The centre and half size of each name placed.
    for colour, place in enumerate(found.classes):
        members = pixels[report.held.given[found.entries] == place]
        if not len(members):
            continue
        name = shortened(str(report.examples.labels[place]), NAME_CHARACTERS)
        half = font * np.array([CHARACTER_WIDTH * display_width(name) / 2, 0.6])
        spots = np.clip(_medoid(members) + offsets, half + 2, SIDE - half - 2)[:, None]
        covered = (abs(spots - pixels) < half + radius).all(axis=2).sum(axis=1)
        collides = (abs(spots - boxes[:, 0]) < half + boxes[:, 1]).all(axis=2).any(axis=1)
        best = np.lexsort((covered, collides))[0]
        x, y = spots[best, 0]
        crowded = " crowded" if collides[best] or covered[best] > MAX_COVERED_DOTS else ""
        if not crowded:
            boxes = np.concatenate([boxes, [[(x, y), half]]])
        yield f'<text class="c{colour}{crowded}" x="{x:.1f}" y="{y:.1f}">{as_html(name)}</text>'


def _even_sample(given: Rows, classes: list[int]) -> Rows:
    """Up to MAX_POINTS places in `given`, taken from the classes in turn."""
    rng = np.random.default_rng(0)
    members = [rng.permutation(np.flatnonzero(given == place)) for place in classes]
    turns = np.concatenate([np.arange(len(entries)) for entries in members])
    return np.sort(np.concatenate(members)[np.argsort(turns, kind="stable")[:MAX_POINTS]])


def _transformed(report: Report, rows: Rows) -> Points:
    """Where the transform sends each example, along the class references.

    Each goes through a head fitted without it: its own head would pull it home, and flatter the picture.
    """
    scores = np.zeros((len(rows), len(report.classes)), np.float32)
    parts = [part for part in split_folds(report.examples) if np.isin(part, rows).any()]
    for fold in fit_folds(report.examples, report.settings, parts):
        mine = np.isin(rows, fold.rows)
        scores[np.ix_(mine, fold.classes)] = cosine_scores(np, fold.head, report.examples.vectors[rows[mine]])
    return normalize(np, scores)


def _medoid(points: Points) -> Points:
    return points[np.linalg.norm(points[:, None] - points, axis=-1).sum(axis=1).argmin()]
