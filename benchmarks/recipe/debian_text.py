"""Text from Debian's packages: their descriptions, which apt keeps in many languages, and German."""

import re
import subprocess
import tempfile
from pathlib import Path


def package_descriptions(language: str) -> tuple[list[str], list[str]]:
    """Return the distinct one-line summaries and the distinct first paragraphs.

    Needs a Debian machine on which `apt-get update -o Acquire::Languages=LANGUAGE` has run.
    """
    targets = ["apt-get", "indextargets", f"-oAcquire::Languages={language}", "--format", "$(FILENAME)"]
    files = subprocess.check_output([*targets, "Created-By: Translations"], text=True).split()
    if not files:
        raise SystemExit(f"Run first: apt-get update -o Acquire::Languages={language}")
    listing = subprocess.check_output(["/usr/lib/apt/apt-helper", "cat-file", files[0]], encoding="utf-8")
    entries = re.findall(rf"^Description-{language}: (.*)\n((?: (?!\.\n).*\n)*)", listing, re.MULTILINE)
    summaries = dict.fromkeys(summary for summary, _ in entries)
    paragraphs = dict.fromkeys(" ".join(paragraph.split()) for _, paragraph in entries)
    return list(summaries), [paragraph for paragraph in paragraphs if paragraph]


def german_texts() -> dict[str, list[str]]:
    """Package descriptions, the sentences of the fortunes, and the phrases of the Ding dictionary."""
    summaries, paragraphs = package_descriptions("de")
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        subprocess.run(["apt-get", "download", "-qq", "fortunes-de", "trans-de-en"], cwd=root, check=True)
        for package in root.glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
        files = sorted(path for path in (root / "usr/share/games/fortunes/de").iterdir() if not path.suffix)
        fortunes = "\n%\n".join(path.read_text(encoding="utf-8") for path in files if path.is_file())
        dictionary = (root / "usr/share/trans/de-en").read_text(encoding="utf-8")
    unsigned = re.sub(r"^\s+-- .*", "", fortunes, flags=re.MULTILINE)
    # An entry is "German :: English", each side a list with notes in brackets.
    entries = re.sub(r"^#.*| ::.*|\{.*?\}|\[.*?\]|\(.*?\)|<.*?>", "", dictionary, flags=re.MULTILINE)
    return {
        "packages": summaries + [" ".join(paragraph.split()[:25]) for paragraph in paragraphs],
        "fortunes": _of_sentence_length(re.split(r"\n%\n|(?<=[.?!])\s", unsigned)),
        "phrases": _of_sentence_length(re.split(r"[|;\n]", entries)),
    }


def _of_sentence_length(pieces: list[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(words) for words in map(str.split, pieces) if 3 <= len(words) <= 20))
