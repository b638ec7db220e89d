"""The README's commands run, the pages' links lead somewhere, and every command's help has an example."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from edgefs.cli import COMMANDS, build_app

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.S)


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("web"))
    return tmp_path


def test_the_readmes_commands_run_in_order(checkout):
    lines = [shlex.split(line, comments=True) for block in blocks("sh") for line in block.splitlines()]
    commands = [words[1:] for words in lines if words[0] in ("edgefs", "./run") and words[1] != "test"]
    assert {"classify", "check", "fit"} <= {command[0] for command in commands}
    for command in commands:
        done = subprocess.run([sys.executable, "-m", "edgefs", *command], cwd=checkout, capture_output=True)
        assert done.returncode == 0, done.stderr


def test_the_readmes_python_prints_what_it_says(checkout):
    (code,) = blocks("python")
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=checkout, text=True)
    assert printed.splitlines() == re.findall(r"^print.*  # (.*)", code, re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    shown = CliRunner().invoke(build_app(), [command, "--help"]).output
    assert re.search(rf"Examples?:\s+edgefs {command}", shown)
