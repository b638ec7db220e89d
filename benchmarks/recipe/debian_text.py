"""Technical prose from Debian's package descriptions, which apt keeps in many languages."""

import re
import subprocess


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
