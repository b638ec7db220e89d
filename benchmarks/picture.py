"""Accuracy against speed, with each model's size as its area."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter


@dataclass(frozen=True)
class Point:
    name: str
    texts_a_second: float
    accuracy: float
    megabytes: float


def draw(points: Sequence[Point], path: Path) -> None:
    figure = Figure(figsize=(8, 4.4), layout="constrained")
    axes = figure.subplots()
    slowest_first = sorted(points, key=lambda point: point.texts_a_second)
    for place, point in enumerate(slowest_first):
        ours = point.name == "edgefs"
        colour, area = "#0b6bcb" if ours else "#6b7280", 20 + 9 * point.megabytes
        position = (point.texts_a_second, point.accuracy)
        axes.scatter(*position, s=area, color=colour, alpha=0.9 if ours else 0.45, linewidths=0)
        side = 1 if place % 2 == 0 else -1  # Above and below in turn, since the transformers crowd.
        axes.annotate(
            f"{point.name}\n{point.megabytes:.1f} MB",
            position,
            xytext=(0, side * (area**0.5 / 2 + 15)),
            textcoords="offset points",
            ha="center",
            va="center",
            color=colour,
            fontsize=9,
            fontweight="bold" if ours else "normal",
        )
    axes.set(xscale="log", xlabel="Short texts a second, one core", ylabel="Accuracy, %")
    axes.set_title("Banking77: 77 classes, 5 examples each, no label names", loc="left", fontsize=11)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(0.12, 0.22)
    axes.grid(alpha=0.2)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130, metadata={"Software": None})
