"""Whether the runtime's dependencies, and theirs, install from wheels alone on each platform."""

import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from importlib.metadata import requires
from pathlib import Path

from packaging.requirements import Requirement

# pip takes each glibc's tag literally, where it widens a macOS tag to older versions by itself.
_GLIBC = ["2014", *(f"_2_{minor}" for minor in range(17, 29))]
PLATFORMS = {
    "Linux x86-64": [f"manylinux{glibc}_x86_64" for glibc in _GLIBC],
    "Linux aarch64": [f"manylinux{glibc}_aarch64" for glibc in _GLIBC],
    "macOS arm64": ["macosx_14_0_arm64"],
    "Windows x86-64": ["win_amd64"],
}


def runtime_requirements() -> list[Requirement]:
    return [needed for needed in map(Requirement, requires("edgefs") or []) if not needed.marker]


def pip_for(tags: list[str], python: str, target: Path, wanted: list[str]) -> list[str]:
    """The command that installs another platform's wheels in `target`."""
    options = ["--quiet", "--only-binary=:all:", f"--python-version={python}", f"--target={target}"]
    return [sys.executable, "-m", "pip", "install", *options, *(f"--platform={tag}" for tag in tags), *wanted]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="3.11", help="the Python version to ask about")
    python = parser.parse_args().python
    wanted = [str(needed) for needed in runtime_requirements()]
    for platform, tags in PLATFORMS.items():
        with tempfile.TemporaryDirectory() as target:
            subprocess.run([*pip_for(tags, python, Path(target), wanted), "--dry-run"], check=True)
        print(f"{platform}, Python {python}: every dependency has a wheel")


if __name__ == "__main__":
    main()
