"""Gather what the bundled model may learn from, less every text that a test set also has."""

import json
import random
import re
from collections import defaultdict
from pathlib import Path

from benchmarks.recipe.debian_text import package_descriptions
from benchmarks.recipe.polarity import Row, emotions_as_polarity, rule_labelled
from benchmarks.sets import read_rows
from edgefs.datasets import read_texts
from edgefs.records import ReadOptions

OPEN_SETS = ("hwu64", "liu54", "snips", "goemotions", "fewrel_val")
WRITTEN = Path(__file__).with_name("written")
DEBIAN_SAMPLE = 25_000
OPINION_FILES = ("product_reviews", "pros_cons", "web_treebank", "masc", "framenet", "wordnet_examples")
OPINION_SAMPLE = 25_000
DOMAINS_OF_SET = {"hwu64": 8, "goemotions": 10, "emotion_polarity": 6, "rule_polarity": 8}


def fingerprint(text: str) -> str:
    """What two texts share when they differ only in case, spacing and punctuation."""
    return re.sub(r"\W", "", text.lower())


def held_out_fingerprints(data: Path) -> set[str]:
    files = (path for path in data.glob("*/*.jsonl.gz") if path.parent.name not in OPEN_SETS)
    return {fingerprint(text) for path in files for text in read_texts(path, ReadOptions())}


def written_sets() -> dict[str, list[Row]]:
    """The model-written, model-labelled texts: `# domain`, `## class`, then one text a line."""
    sets: dict[str, list[Row]] = defaultdict(list)
    for path in sorted(WRITTEN.glob("*.txt")):
        domain = label = ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("# "):
                domain = line[2:]
            elif line.startswith("## "):
                label = line[3:]
            elif line.strip():
                sets[f"written_{path.stem}"].append({"text": line, "label": label, "domain": domain})
    return sets


def gather(data: Path, out: Path) -> None:
    """Write `out/unlabelled/*.txt` and `out/labelled/*.jsonl`."""
    held_out = held_out_fingerprints(data)
    labelled = {name: read_rows(data, name) for name in OPEN_SETS} | written_sets()
    labelled["emotion_polarity"] = emotions_as_polarity(labelled["goemotions"])
    opinions = (read_texts(data / "corpus" / f"{name}.txt.gz", ReadOptions()) for name in OPINION_FILES)
    labelled["rule_polarity"] = rule_labelled([text for texts in opinions for text in texts[:OPINION_SAMPLE]])
    for name, rows in labelled.items():
        # Episodes draw on every domain alike, so a large set is dealt into several.
        shares = DOMAINS_OF_SET.get(name, 1)
        placed = ({"domain": f"{name} {number % shares}"} | row for number, row in enumerate(rows))
        kept = (json.dumps(row) for row in placed if fingerprint(row["text"]) not in held_out)
        write_lines(out / "labelled" / f"{name}.jsonl", list(kept))
    for name, texts in zip(("summaries", "paragraphs"), package_descriptions("en"), strict=True):
        sample = random.Random(0).sample(texts, DEBIAN_SAMPLE)
        kept_texts = [text for text in sample if fingerprint(text) not in held_out]
        write_lines(out / "unlabelled" / f"debian_{name}.txt", kept_texts)


def write_lines(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
