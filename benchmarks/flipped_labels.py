"""Does `edgefs check` find labels that were flipped on purpose? Prints a Markdown table."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from benchmarks.report import print_table
from benchmarks.sets import PAPER_SETS, benchmark_parser, load_classes
from edgefs.check.examples import Examples
from edgefs.check.findings import SUSPECT_ODDS, suspects
from edgefs.check.held_out import hold_out
from edgefs.episodes import EpisodeSampler, LabelledSet, Rows
from edgefs.model import Model
from edgefs.records import Record

# (ways, shots, support sets drawn from each data set). None is every class.
SHAPES = ((5, 5, 12), (None, 10, 2))
FLIPPED_SHARE = 0.08


@dataclass
class Tally:
    flipped: list[bool] = field(default_factory=list)
    flagged: list[bool] = field(default_factory=list)

    @property
    def scores(self) -> str:
        flipped, flagged = np.array(self.flipped), np.array(self.flagged)
        return f"{100 * flipped[flagged].mean():.0f} / {100 * flagged[flipped].mean():.0f}"


def flip(answers: Rows, rng: np.random.Generator) -> Rows:
    """The classes, with a few changed to any other."""
    ways, given = answers.max() + 1, answers.copy()
    chosen = rng.choice(len(answers), round(FLIPPED_SHARE * len(answers)), replace=False)
    given[chosen] = (given[chosen] + rng.integers(1, ways, len(chosen))) % ways
    return given


def flag(data: LabelledSet, rows: Rows, classes: Rows, model: Model, min_odds: float) -> NDArray[np.bool_]:
    """Which of `rows` look mislabelled when they are given `classes`."""
    records = [
        Record(line, data.texts[row], data.labels[place], {})
        for line, (row, place) in enumerate(zip(rows, classes, strict=True))
    ]
    examples = Examples.of(records, model, label_names=True)
    found = suspects(examples, hold_out(examples, model.head), min_odds)
    return np.isin(np.arange(len(rows)), [examples.lines[suspect.row] for suspect in found])


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--model", help="a model file; the bundled one by default")
    parser.add_argument("--classes", nargs="+", choices=("train", "val", "test"), default=["test"])
    parser.add_argument("--odds", type=float, default=SUSPECT_ODDS, help="the threshold to try")
    arguments = parser.parse_args()
    model, rng = Model.load(arguments.model), np.random.default_rng(0)

    table = []
    totals, all_clean = [Tally() for _ in SHAPES], []
    for name in PAPER_SETS:
        data = load_classes(arguments.data, name, *arguments.classes)
        sampler = EpisodeSampler(data.classes, data.groups)
        tallies, clean = [Tally() for _ in SHAPES], []
        for (ways, shots, draws), tally, total in zip(SHAPES, tallies, totals, strict=True):
            for _ in range(draws):
                episode = sampler.sample(rng, ways, shots, queries=0)
                rows, answers = episode.support.ravel(), np.arange(len(episode.classes)).repeat(shots)
                given = flip(answers, rng)
                flagged = flag(data, rows, episode.classes[given], model, arguments.odds)
                for counted in (tally, total):
                    counted.flipped.extend(given != answers)
                    counted.flagged.extend(flagged)
                clean += flag(data, rows, episode.classes[answers], model, arguments.odds).tolist()
        all_clean += clean
        table.append([name, *(tally.scores for tally in tallies), f"{100 * np.mean(clean):.1f}"])
    table.append(["All", *(total.scores for total in totals), f"{100 * np.mean(all_clean):.1f}"])
    print_table(
        ["Precision / recall, %", "5 classes × 5", "Every class × 10", "Flagged with no flips, %"], table
    )


if __name__ == "__main__":
    main()
